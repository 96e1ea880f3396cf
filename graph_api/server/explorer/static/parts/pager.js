// What stands below a list. The API pages forwards only, so the address keeps the cursors of the pages before.
import { changed, parameter } from "../lib/addresses.js";
import { asked } from "../lib/api.js";
import { csvOf, MOST_ITEMS } from "../lib/csv.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { download } from "./downloads.js";

const FIRST = "first";
const MOST_REMEMBERED = 30;

/** `csv` is `[name, listIn, rowsOf]`, for `csvOf`. `total` is the list's length, if the page lacks `totalCount`. */
export function pager({ nodes, pageInfo, totalCount }, { anchor = "", csv, total = totalCount } = {}) {
  const [after, back] = [parameter("after"), parameter("back")?.split(".") ?? []];
  const to = (label, rel, cursor, trail) => {
    const href = changed({
      after: cursor === FIRST ? undefined : cursor,
      back: trail.slice(-MOST_REMEMBERED).join("."),
    });
    return h("a.button", { href: href + anchor, rel }, label);
  };
  const [name, ...reading] = csv ?? [];
  const limit = `The whole list, up to ${count(MOST_ITEMS)} items`;
  const label = total > MOST_ITEMS ? `CSV of the first ${count(MOST_ITEMS)}` : "CSV";
  const buttons = [
    after && back.at(-1) !== FIRST && to("First", "first", FIRST, []),
    after && back.length > 0 && to("Previous", "prev", back.at(-1), back.slice(0, -1)),
    pageInfo.hasNextPage && to("Next", "next", pageInfo.endCursor, [...back, after ?? FIRST]),
    csv && nodes.length > 0 && download(label, `${name}-at-${asked.logSize}.csv`, () => csvOf(...reading), limit),
  ];
  return buttons.some(Boolean) && h("nav.pager", { "aria-label": "Pages" }, buttons);
}
