// Draws the page that the shell names. A page is a module with `variables()` and `render(data)`, and one query.
// With `without(errors)` it may give further variables that leave out a part which failed, and is then asked again.
import { queryOf, send } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { drawPosition, drawQuery, drawTools } from "./parts/frame.js";
import { problems } from "./parts/problems.js";

const name = document.body.dataset.page;
const main = document.querySelector("main");

drawTools();
try {
  const [page, query] = await Promise.all([import(`./pages/${name}.js`), queryOf(name)]);
  const variables = page.variables?.() ?? {};
  let answer = await send(query, variables);
  const failed = answer.errors;
  const fewer = failed && page.without?.(failed);
  if (fewer) answer = await send(query, Object.assign(variables, fewer));
  drawPosition(answer.extensions?.logSize);
  drawQuery(query, variables, answer.extensions);
  const content = answer.errors ? [problems(answer.errors), page.retry?.()] : await page.render(answer.data, failed);
  main.replaceChildren(h("div.page", content));
} catch (error) {
  console.error(error);
  main.replaceChildren(h("div.page", problems([error])));
}
if (name !== "home") document.title = `${main.querySelector("h1").textContent} · ${document.title}`;
main.removeAttribute("aria-busy");
document.getElementById(location.hash.slice(1))?.scrollIntoView();
