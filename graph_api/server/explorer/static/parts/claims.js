// What a run's files say outside any manifest. It names what is otherwise known only by digest.
import { badge, link } from "./basics.js";

/** The first file to say a thing stands. */
export const claimsOf = (run) =>
  Object.fromEntries(run.origins.toReversed().flatMap(({ claims }) => claims.map(({ name, value }) => [name, value])));

export const claimed = (content) =>
  content && [content, " ", badge("page's claim", "plain", "A saved page says so. No manifest here confirms it.")];

export const linkOrClaim = (node, claim) => (node.title || !claim ? link(node) : claimed(link(node, claim)));
