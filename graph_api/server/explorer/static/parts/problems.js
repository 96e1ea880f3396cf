// What a page shows in place of its content.
import { changed, parameter, pathRef } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { heading, mono, note } from "./basics.js";
import { tokenForm } from "./frame.js";

const latest = () => parameter("asOf") && h("a.button", { href: changed({ asOf: undefined }) }, "See the latest");

const again = () => h("button", { type: "button", onclick: () => location.reload() }, "Try again");

export const errorLines = (errors) =>
  errors.map(({ message, extensions }) => h("p", message, " ", mono(extensions?.code)));

export function problems(errors) {
  const locked = errors.some((error) => error.extensions?.code === "UNAUTHENTICATED");
  const title = locked ? "A token is needed" : "This page could not be read";
  return [
    heading([], title),
    h("div.callout.bad", { role: "alert" }, errorLines(errors)),
    locked ? tokenForm() : h("p.badges", again(), latest()),
  ];
}

export const notHeld = (kind) => [
  heading([], `No such ${kind}`),
  note("The store holds none as ", mono(pathRef()), parameter("asOf") ? " at this position." : "."),
  h("p", latest()),
];
