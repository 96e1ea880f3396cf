// Who the token is, and the files that they sent.
import { parameter, withPosition } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { facts, heading, link, mono, note } from "../parts/basics.js";
import { filesSent } from "../parts/files.js";
import { tokenForm } from "../parts/frame.js";

export const variables = () => ({ after: parameter("after") });

export function render({ viewer }) {
  if (!viewer)
    return [heading([], "Your token", note("Give a token to see its role, and the files that you sent.")), tokenForm()];
  const { role, sources, actor } = viewer;
  return [
    heading([], "Your token"),
    facts([
      ["Name", link(actor)],
      ["Role", words(role)],
      ["Speaks for", joined(sources.map(mono))],
      ["Runs", actor && h("a", { href: withPosition("/runs", { sender: actor.signer }) }, "Those that you sent")],
    ]),
    actor && filesSent(actor, (data) => data.viewer.actor),
  ];
}
