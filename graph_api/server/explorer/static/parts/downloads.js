// Buttons that save a file.
import { problem, request, token } from "../lib/api.js";
import { h } from "../lib/dom.js";

/** `content()` may take its time, or fail. */
export function download(label, name, content, title) {
  const status = h("small.failure", { role: "status" });
  async function onclick() {
    [button.disabled, status.textContent] = [true, ""];
    try {
      const href = URL.createObjectURL(new Blob([await content()], { type: "application/octet-stream" }));
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      status.textContent = error.message;
    }
    button.disabled = false;
  }
  const button = h("button.download", { type: "button", title, onclick }, label);
  return [button, status];
}

/** A link cannot carry a token, so with one the file is fetched. It is asked of this server, whatever `downloadUrl` says. */
export function snapshotDownload({ downloadUrl, digest, name }, label) {
  if (!downloadUrl) return null;
  const href = `/files/${encodeURIComponent(digest.slice("sha256:".length))}`;
  async function content() {
    const response = await request(href);
    if (!response.ok) throw problem("DOWNLOAD_FAILED", `The server answered with HTTP ${response.status}.`);
    return response.blob();
  }
  return token.get()
    ? download(label, name.split("/").at(-1), content, name)
    : h("a.button.download", { href, download: true, title: name }, label);
}
