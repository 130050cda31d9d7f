// What each paper says, beside what was measured.

/** @param {Claim} claim */
function claimRow({ claim, published, ours, tolerance, reproduced, cause }) {
  return el("tr",
    el("th", prose(claim), cause && note(prose(cause))),
    el("td", prose(published)), el("td", el("b", prose(ours))), el("td", prose(tolerance)),
    el("td", reproduced ? el("span.status.passed", "reproduced") : el("span.status.differs", "not reproduced")));
}

/** @param {Claim[]} claims Of one paper */
function paperCard(claims) {
  const rows = groupBy(claims, claim => claim.scale).flatMap(alike => {
    const commands = groupBy(alike, claim => claim.command);
    const method = fold(["Scale: ", ...prose(alike[0].scale || "not stated")], () => commands.map(same =>
      el("div", note(prose(same.map(claim => claim.claim).join("; "))), commandLine(same[0].command))));
    return [el("tr.method", Object.assign(el("td", method), { colSpan: 5 })), ...alike.map(claimRow)];
  });
  return card(claims[0].paper, "", table("claims", ["Claim", "The paper", "Ours", "Tolerance", "Verdict"], rows));
}

/**
 * A square for each claim.
 * @param {Claim[]} claims Of one paper
 * @param {string} id Of its card
 */
function scorecard(claims, id) {
  const squares = claims.map(claim => Object.assign(el(claim.reproduced ? "i.passed" : "i.differs"),
    { title: `${claim.claim}: ${claim.published} published, ${claim.ours} measured` }));
  const reproduced = claims.filter(claim => claim.reproduced).length;
  return el("li", linkTo(id, el("b", claims[0].paper), `${reproduced} of ${claims.length} reproduced`,
    el("span.squares", squares)));
}

/** @param {Results} results */
function claimsSection({ claims }) {
  const papers = groupBy(claims, claim => claim.paper);
  return papers.length > 0 && [
    note("A claim is reproduced if ours meets its tolerance, which for some asks only for an order or a trend. " +
      "Open a scale for the commands that measure the claims under it."),
    el("ul.tiles.papers", papers.map((paper, index) => scorecard(paper, `paper-${index}`))),
    ...papers.map((paper, index) => Object.assign(paperCard(paper), { id: `paper-${index}` })),
  ];
}
