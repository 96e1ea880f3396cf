// One list of nodes, each as a flat row with the neighbours that were asked for.
CALL ({{scope}}) {
  {{match}}
  WITH node AS {{name}}
  {{neighbours}}
  {{result}} AS {{name}}s
}
