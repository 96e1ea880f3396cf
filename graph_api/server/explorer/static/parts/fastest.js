// The fields of the question "what is fastest for this operation on this GPU?".
import { anyOf, choice, field } from "./forms.js";

export const gpuChoice = (gpus) => choice("GPU", "gpu", anyOf((gpus?.nodes ?? []).map(({ model }) => model).sort()));

export function operationField(operations, attributes) {
  const known = operations?.nodes ?? [];
  const suggested = [...known.map(({ family }) => family).sort(), ...known.map(({ title }) => title)];
  return field("Operation", "text", { suggested, placeholder: "rmsnorm, gemm, attention…", ...attributes });
}
