// A run's lineage: links laid out by CSS in layers, and lines drawn between them wherever they land.
import { addressOf, webAddress } from "../lib/addresses.js";
import { h, svg } from "../lib/dom.js";
import { nameOf, words } from "../lib/format.js";
import { linksOf } from "../lib/lineage.js";

// What the run rests on comes before it, and where it came from after. Each layer is in this order.
const LAYERS = [
  ["Project", "Operation", "Gpu"],
  ["Implementation", "Workload", "Protocol", "Environment"],
  ["Correction", "Run"],
  ["ComparisonGroup", "Source", "Snapshot"],
  ["Publisher", "Upstream"],
];
const ROLES = {
  Source: "Reported by",
  Snapshot: "Read from",
  Publisher: "Published by",
  ComparisonGroup: "Compared in",
  Upstream: "Upstream ↗",
};

function box(node, run, claims) {
  const { id, __typename: type } = node;
  const isSuccessor = type === "Run" && id !== run.id;
  const kind = type === "Source" && id !== run.source?.id ? "Publisher" : type;
  const missing = node.manifest === null || node.metadata === null;
  const claim = missing && claims[type.toLowerCase()];
  const name = type === "ComparisonGroup" ? "Its group" : claim || nameOf(node);
  const role = isSuccessor ? "Superseded by" : (ROLES[kind] ?? words(kind)) + (claim ? ", claimed" : "");
  const tone = id === run.id ? ".self" : missing ? ".missing" : isSuccessor || type === "Correction" ? ".corrects" : "";
  return {
    id,
    kind,
    element: h(`a.box${tone}`, { href: addressOf(node), title: name }, h("small", role), h("span", name)),
  };
}

function upstreamsOf({ origins }) {
  const found = origins
    .map(({ url, snapshot }) => [snapshot.id, webAddress(url) ?? webAddress(snapshot.url)])
    .filter(([, url]) => url);
  const boxes = [...new Map(found.map(([, url]) => [url.href, url])).values()].map((url) => {
    const attributes = { href: url.href, title: url.href, rel: "noopener noreferrer nofollow" };
    const element = h("a.box.upstream", attributes, h("small", ROLES.Upstream), h("span", url.host + url.pathname));
    return { id: url.href, kind: "Upstream", element };
  });
  return { boxes, edges: found.map(([from, url]) => ({ from, to: url.href })) };
}

function curve(first, second, frame, inRows) {
  const [a, b] = [first, second].map((element) => element.getBoundingClientRect());
  const vertical = inRows === (first.parentElement !== second.parentElement);
  const [before, after] = (vertical ? a.top < b.top : a.left < b.left) ? [a, b] : [b, a];
  const at = (x, y) => `${x - frame.left},${y - frame.top}`;
  if (vertical) {
    const [from, to, middle] = [
      before.left + before.width / 2,
      after.left + after.width / 2,
      (before.bottom + after.top) / 2,
    ];
    return `M${at(from, before.bottom)}C${at(from, middle)} ${at(to, middle)} ${at(to, after.top)}`;
  }
  const [from, to, middle] = [
    before.top + before.height / 2,
    after.top + after.height / 2,
    (before.right + after.left) / 2,
  ];
  return `M${at(before.right, from)}C${at(middle, from)} ${at(middle, to)} ${at(after.left, to)}`;
}

export function lineage(run, claims) {
  const upstreams = upstreamsOf(run);
  const links = linksOf(run);
  const nodes = [...Map.groupBy(links.flat(), ({ id }) => id).values()]
    .map(([first]) => first)
    .filter((node) => LAYERS.flat().includes(node.__typename));
  const boxes = [...nodes.map((node) => box(node, run, claims)), ...upstreams.boxes];
  const elements = new Map(boxes.map(({ id, element }) => [id, element]));
  const edges = [
    ...new Map(links.map(([from, to]) => [from.id + to.id, { from: from.id, to: to.id }])).values(),
  ].filter(({ from, to }) => elements.has(from) && elements.has(to));
  const lines = [...edges, ...upstreams.edges].map(({ from, to }) => ({
    ends: [elements.get(from), elements.get(to)],
    path: svg("path"),
  }));
  const layers = LAYERS.map((kinds) => kinds.flatMap((kind) => boxes.filter((each) => each.kind === kind)));
  const light = ({ target }) =>
    lines.forEach(({ ends, path }) => path.classList.toggle("lit", ends.includes(target.closest(".box"))));
  const figure = h(
    "div.lineage",
    { onpointerover: light, onfocusin: light },
    svg(
      "svg",
      { "aria-hidden": "true" },
      lines.map(({ path }) => path),
    ),
    layers
      .filter((layer) => layer.length)
      .map((layer) =>
        h(
          "div.layer",
          layer.map(({ element }) => element),
        ),
      ),
  );
  new ResizeObserver(() => {
    const [frame, inRows] = [figure.getBoundingClientRect(), getComputedStyle(figure).flexDirection === "column"];
    for (const { ends, path } of lines) path.setAttribute("d", curve(...ends, frame, inRows));
  }).observe(figure);
  return figure;
}
