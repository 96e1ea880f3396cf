// The explorer's only way to the server's data: the public API.
import { parameter, withPosition } from "./addresses.js";

export const token = {
  get: () => sessionStorage.getItem("token") ?? "",
  set: (value) => sessionStorage.setItem("token", value),
};

/** This page's `query` and `variables`, and the `logSize` that it was read at. */
export const asked = {};

/** An error that is fit to show, shaped like one of the server's. */
export const problem = (code, message) => Object.assign(new Error(message), { extensions: { code } });

export async function request(address, { headers, ...options } = {}) {
  const authorization = token.get() && { authorization: `Bearer ${token.get()}` };
  try {
    return await fetch(address, { headers: { ...headers, ...authorization }, ...options });
  } catch {
    throw problem("UNREACHABLE", "No answer came. The server may be down, or this device offline.");
  }
}

export async function operationIn(file) {
  const response = await request(new URL(`../${file}.graphql`, import.meta.url));
  if (!response.ok) throw problem("UNREACHABLE", `The server answered with HTTP ${response.status}.`);
  return response.text();
}

/** At this page's position, unless `asOf` names another, or is null for the latest. */
export async function send(query, variables, { asOf = parameter("asOf"), operationName } = {}) {
  const response = await request(withPosition("/graphql", { asOf }), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query, variables, operationName }),
  });
  return response.json().catch(() => {
    throw problem("UNREACHABLE", `The server answered with HTTP ${response.status}, and no data.`);
  });
}

export async function dataOf(query, variables, options) {
  const { data, errors } = await send(query, variables, options);
  if (errors) throw problem(errors[0].extensions?.code, errors[0].message);
  return data;
}
