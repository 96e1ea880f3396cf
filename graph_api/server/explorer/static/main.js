// Draws the page that the shell names. A page is a module with `variables()` and `render(data)`, and one query.
// With `without(errors)` it may give further variables that leave out a part which failed, and is then asked again.
// With `retry()` it gives the form that can mend a refused address.
import { asked, operationIn, send } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { drawPosition, drawQuery, drawTools } from "./parts/frame.js";
import { problems } from "./parts/problems.js";

const { page: name, reads } = document.body.dataset;
const main = document.querySelector("main");
let page;

async function content() {
  let query;
  [page, query] = await Promise.all([import(`./pages/${name}.js`), reads && operationIn(`queries/${name}`)]);
  if (!query) return page.render();
  const variables = page.variables?.() ?? {};
  let answer = await send(query, variables);
  const failed = answer.errors;
  const fewer = failed && page.without?.(failed);
  if (fewer) answer = await send(query, Object.assign(variables, fewer));
  Object.assign(asked, { query, variables, logSize: answer.extensions?.logSize });
  drawQuery(query, variables, answer.extensions);
  return answer.errors ? [problems(answer.errors), page.retry?.()] : page.render(answer.data, failed);
}

drawTools();
try {
  main.replaceChildren(h("div.page", await content()));
} catch (error) {
  if (!error.extensions) console.error(error);
  main.replaceChildren(h("div.page", problems([error]), page?.retry?.()));
}
drawPosition(asked.logSize);
if (name !== "home") document.title = `${main.querySelector("h1").textContent} · ${document.title}`;
main.removeAttribute("aria-busy");
document.getElementById(location.hash.slice(1))?.scrollIntoView();
