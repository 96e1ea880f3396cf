// The explorer's only way to the server's data: the public GraphQL endpoint.
import { withPosition } from "./addresses.js";

export const token = {
  get: () => sessionStorage.getItem("token") ?? "",
  set: (value) => sessionStorage.setItem("token", value),
};

export async function queryOf(page) {
  const response = await fetch(new URL(`../queries/${page}.graphql`, import.meta.url));
  return response.text();
}

export async function send(query, variables) {
  const response = await fetch(withPosition("/graphql"), {
    method: "POST",
    headers: { "content-type": "application/json", ...(token.get() && { authorization: `Bearer ${token.get()}` }) },
    body: JSON.stringify({ query, variables }),
  });
  return response.json();
}
