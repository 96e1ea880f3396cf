import { h } from "../lib/dom.js";
import { shortDigest, words } from "../lib/format.js";
import { badge, link } from "./basics.js";

const shortened = (message) =>
  message
    .split(/(sha256:[0-9a-f]{64})/)
    .map((part, index) => (index % 2 ? h("code", { title: part }, shortDigest(part)) : part));

export const findingList = (findings) =>
  h(
    "ul.entries",
    findings.map(({ kind, subject, message }) =>
      h("li", h("p.badges", badge(words(kind), "warn"), subject && link(subject)), h("p.text", shortened(message))),
    ),
  );
