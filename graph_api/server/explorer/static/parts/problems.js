// What a page shows in place of its content.
import { changed, parameter, pathRef } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { heading, mono, note } from "./basics.js";
import { tokenForm } from "./frame.js";

const TITLES = {
  UNAUTHENTICATED: "A token is needed",
  UNREACHABLE: "The server cannot be reached",
  DATABASE_UNAVAILABLE: "The server's database is down",
  OVERLOADED: "The server is busy",
  DEADLINE_EXCEEDED: "This page took too long",
};

const latest = () => parameter("asOf") && h("a.button", { href: changed({ asOf: undefined }) }, "See the latest");

const again = () => h("button", { type: "button", onclick: () => location.reload() }, "Try again");

export function problems(errors) {
  const code = errors[0].extensions?.code;
  const lines = new Map(
    errors.map(({ message, extensions }) => [message, h("p", message, " ", mono(extensions?.code))]),
  );
  return [
    heading([], TITLES[code] ?? "This page could not be read"),
    h("div.callout.bad", { role: "alert" }, [...lines.values()]),
    code === "UNAUTHENTICATED" ? tokenForm() : h("p.badges", again(), latest()),
  ];
}

export const notHeld = (kind) => [
  heading([], `No such ${kind}`),
  note("The store holds none as ", mono(pathRef()), parameter("asOf") ? " at this position." : "."),
  h("p", latest()),
];
