/** Of corrections in log order, the retractions that no reinstatement has undone. */
export const standingRetractions = (corrections) =>
  [...Map.groupBy(corrections, ({ target }) => target.id).values()]
    .map((all) => all.findLast(({ kind }) => kind !== "SUPERSESSION"))
    .filter((last) => last?.kind === "RETRACTION");
