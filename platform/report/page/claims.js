// What each paper says that either holds or does not, beside what was measured.

/** Each kind is counted apart. */
const CLAIM_KINDS = new Map([["trend", "trends"], ["structure", "structural checks"], ["", "other claims"]]);

/** @type {(claims: Claim[]) => string} */
const countReproduced = claims => `${claims.filter(claim => claim.reproduced).length} of ${claims.length}`;

/** @type {(claims: Claim[]) => [string, Claim[]][]} The name and the claims of each kind that there is. */
const claimsByKind = claims => [...CLAIM_KINDS].flatMap(([kind, name]) => {
  const own = claims.filter(claim => claim.kind === kind);
  return own.length > 0 ? [[name, own]] : [];
});

/** @param {Claim} claim */
function claimRow({ claim, published, ours, tolerance, reproduced, cause }) {
  return el("tr",
    el("th", prose(claim), cause && note(prose(cause))),
    el("td", prose(published)), el("td", el("b", prose(ours))), el("td", prose(tolerance)),
    el("td", reproduced ? el("span.status.passed", "reproduced") : el("span.status.differs", "not reproduced")));
}

/**
 * @template {Claim | PublishedFigure} T
 * @param {T[]} items Of one paper
 * @param {string[]} headings
 * @param {(item: T) => string} nameOf
 * @param {(item: T) => HTMLElement} rowOf
 * @param {string} [kind]
 */
function paperCard(items, headings, nameOf, rowOf, kind = "") {
  const rows = groupBy(items, item => item.scale).flatMap(alike => {
    const commands = groupBy(alike, item => item.command);
    const method = fold(["Scale: ", ...prose(alike[0].scale || "not stated")], () => commands.map(same =>
      el("div", note(prose(same.map(nameOf).join("; "))), commandLine(same[0].command))));
    return [el("tr.method", Object.assign(el("td", method), { colSpan: headings.length })), ...alike.map(rowOf)];
  });
  return card(items[0].paper, kind, table("claims", headings, rows));
}

/**
 * A square for each claim.
 * @param {Claim[]} claims Of one paper and one kind
 * @param {string} kind
 * @param {string} id Of its card
 */
function scorecard(claims, kind, id) {
  const squares = claims.map(claim => Object.assign(el(claim.reproduced ? "i.passed" : "i.differs"),
    { title: `${claim.claim}: ${claim.published} published, ${claim.ours} measured` }));
  return el("li", linkTo(id, el("b", claims[0].paper), `${countReproduced(claims)} ${kind}`,
    el("span.squares", squares)));
}

/** @param {Results} results */
function claimsSection({ claims }) {
  const headings = ["Claim", "The paper", "Ours", "Criterion", "Verdict"];
  return claims.length > 0 && [
    note("A trend is an order or a direction, and a structural check shows that a model has its paper's design. " +
      "Neither says that a result has the paper's size. Open a scale for the commands that measure it."),
    ...claimsByKind(claims).flatMap(([kind, own], place) => {
      const papers = groupBy(own, claim => claim.paper);
      const idOf = (/** @type {number} */ index) => `claims-${place}-${index}`;
      return [
        el("ul.tiles.papers", papers.map((paper, index) => scorecard(paper, kind, idOf(index)))),
        ...papers.map((paper, index) =>
          Object.assign(paperCard(paper, headings, claim => claim.claim, claimRow, kind), { id: idOf(index) })),
      ];
    }),
  ];
}
