// The newest of several ordered ranges.
// plan: sorts one page from each range
{{ranges}}
CALL (*) {
  {{runs}}
  RETURN node
}
