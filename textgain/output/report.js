"use strict";
// Users' text enters the page only as text nodes, so markup in it stays text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const short = (number) => (Math.abs(number) >= 1000 ? whole(Math.round(number)) : number.toPrecision(4));
const explanations = new Map(data.explanations.map((entry) => [entry.term, entry]));
const spellings = new Map(data.spellings);
const flags = new Map(data.findings.flatMap((found) => found.terms.map((term) => [term, found])));
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKC").replaceAll("’", "'").toLowerCase().trim().split(/\s+/).join(" ");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("curve").namespaceURI, tag), attributes, children);
const hint = (text, tag = "p") => element(tag, { class: "hint" }, text);

function button(text, action, attributes = {}) {
  const node = element("button", attributes, text);
  node.addEventListener("click", action);
  return node;
}

// A term, wherever it appears: with its commonest spelling if it is a stem, and with the audit's flag.
function decorated(node, term, withFlag = true) {
  const parts = [node];
  if (spellings.has(term)) parts.push(" ", element("span", { class: "spelling" }, `(${spellings.get(term)})`));
  if (withFlag && flags.has(term)) parts.push(" ", element("span", { class: "tag flag" }, flags.get(term).kind));
  return element("span", { class: "entry" }, ...parts);
}
const plainButton = (term) => button(term, (event) => visit(term, event.currentTarget), { class: "term" });
const termButton = (term) => decorated(plainButton(term), term);

const isDoubtful = (keyword) => keyword.q_value > data.chance_rate;
function evidence(keyword) {
  const percent = (share) => `${+(100 * share).toPrecision(share >= 0.995 ? 3 : 2)}%`;
  const times = (ratio) => (ratio < 10 ? ratio.toFixed(1) : whole(Math.round(ratio)));
  const parts = [
    `${percent(keyword.share_in)} vs ${percent(keyword.share_out)} ·`,
    `×${times(keyword.ratio)} (${times(keyword.ratio_low)}–${times(keyword.ratio_high)}) ·`,
    keyword.q_value < 0.001 ? "q < 0.001" : `q = ${keyword.q_value.toFixed(3)}`,
  ].map((text) => element("span", {}, text));
  if (isDoubtful(keyword)) parts.push(element("span", { class: "tag chance" }, "chance?"));
  return parts.flatMap((part) => [part, " "]);
}

// Every term and word that the page knows, unpacked at the first search.
let unpacked;
function lookup() {
  if (unpacked) return unpacked;
  const items = (text) => (text ? text.split("\t") : []);
  const stems = items(data.lookup.stems);
  unpacked = {
    terms: new Map(),
    stems: new Map(items(data.lookup.words).map((word, at) => [word, stems[at]])),
    dropped: new Map(Object.entries(data.lookup.dropped).flatMap(([cause, words]) => items(words).map((word) => [word, cause]))),
  };
  for (const block of data.lookup.blocks) {
    const [documents, steps] = [block.documents.split(" "), block.rank_steps.split(" ")];
    let rank = 0;
    items(block.terms).forEach((term, at) => {
      rank += Number(steps[at]);
      unpacked.terms.set(term, { reason: block.reason, rank, documents: Number(documents[at]) });
    });
  }
  return unpacked;
}
const isKnown = (term) => explanations.has(term) || lookup().terms.has(term);

// The term that the typed words stand for. In a phrase, only some of them are stemmed.
function termOf(typed) {
  const words = folded(typed).split(" ");
  let forms = [];
  if (words.length <= data.lookup.longest_term) {
    const formsOf = (word) => [lookup().stems.get(word) ?? word, word];
    forms = words.map(formsOf).reduce((heads, own) => heads.flatMap((head) => own.map((word) => `${head} ${word}`)));
  }
  const joined = (form) => form.replace(/ ?(\p{Script=Han}) ?/gu, "$1");
  // A word's own stem comes first, as the word may also be the stem of another.
  const asTyped = [lookup().stems.get(typed.trim()), typed.trim()];
  return [...(words.length > 1 ? [] : asTyped), ...forms, typed.trim(), folded(typed), ...forms.map(joined)].find(isKnown);
}

function standing(term) {
  const known = lookup().terms.get(term);
  if (!known) return explanations.get(term)?.verdict ?? whyUnknown(folded(term));
  const rank = known.rank ? `, at rank ${whole(known.rank)} where ${whole(data.terms_kept)} are kept` : "";
  return `${known.reason[0].toUpperCase()}${known.reason.slice(1)}${rank}. It is in ${counted(known.documents, "document")}.`;
}

function whyUnknown(query) {
  const { longest_term: longest, phrases, unlisted_documents: unlisted } = data.lookup;
  const words = query.split(" ");
  const dropped = words.find((word) => lookup().dropped.has(word));
  if (words.length > longest) return `Out: a term has at most ${counted(longest, "word")} here.`;
  if (dropped && !(phrases && words.length > 1)) return `Out: ${dropped} is ${lookup().dropped.get(dropped)}.`;
  const isUnspaced = /\p{Script=Han}./u.test(query);
  const causes = [phrases && words.length > 1 ? "no real phrase" : "never seen as a term"];
  if (isUnspaced) causes.push(phrases ? "no real phrase" : "cut into other words");
  if (unlisted) return `Not listed: ${causes.join(", or ")}, or in at most ${counted(unlisted, "document")}.`;
  return `Out: ${causes.join(", or ")}.`;
}

function panelParts(term) {
  const entry = explanations.get(term);
  const flag = flags.get(term);
  const remarks = data.classes.flatMap(({ name, keywords }) =>
    keywords.filter((own) => own.term === term).map((own) => element("p", { class: "evidence" }, `A keyword of ${name}: `, ...evidence(own))),
  );
  if (flag) remarks.unshift(element("p", {}, `The audit flags it as ${flag.kind}, as in: ${flag.example}`));
  if (!entry) return [element("p", {}, standing(term)), ...remarks, hint("textgain explain gives the arithmetic for any term.")];
  const rows = entry.table.map((cells, at) => element("tr", {}, ...cells.map((cell) => element(at ? "td" : "th", {}, cell))));
  const passages = entry.passages.flatMap((passage) => [
    element("p", {}, passage.before, element("mark", {}, passage.match), passage.after),
    hint(`${passage.place} (${passage.classes.join(", ")})`),
  ]);
  return [
    element("p", {}, entry.lean),
    element("p", {}, entry.verdict),
    ...remarks,
    element("div", { class: "wide" }, element("table", {}, ...rows)),
    hint(entry.more),
    element("pre", {}, entry.arithmetic),
    ...passages,
  ];
}

// The address names the open term, so that links, reloading and Back work. A notebook's frame has no address.
let opener;
const termInAddress = () => new URLSearchParams(location.hash.slice(1)).get("term");
function visit(term, from = opener) {
  opener = from;
  if (location.protocol !== "about:" && term !== termInAddress()) {
    const page = location.href.split("#")[0];
    history.pushState(null, "", term === null ? page : `${page}#${new URLSearchParams({ term })}`);
  }
  showPanel(term);
}

function showPanel(term) {
  const panel = byId("explanation");
  const wasOpen = !panel.hidden;
  panel.hidden = !term;
  if (!term) {
    if (wasOpen) (opener?.isConnected ? opener : byId("search")).focus({ preventScroll: true });
    return;
  }
  const close = button("Close ✕", () => visit(null), { class: "close" });
  panel.replaceChildren(close, element("h2", { id: "term" }, decorated(term, term)), ...panelParts(term));
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}

function drawSummary() {
  document.title = `${data.title}: textgain report`;
  byId("title").append(data.title);
  const figures = [
    [data.documents, "documents"], [data.class_count, "classes"], [data.terms_seen, "terms seen"],
    [data.terms_kept, `terms kept, by ${data.method}`], [data.findings.length, "audit findings"],
  ];
  byId("summary").append(...figures.map(([number, name]) => element("div", {}, element("b", {}, whole(number)), name)));
  const limits = [
    data.ranking.length < data.terms_kept && `the ranking lists the first ${whole(data.ranking.length)} terms`,
    data.groups.length < data.group_count && `the first ${data.groups.length} groups are shown`,
    data.heat_classes.length < data.class_count && `the table of terms by class shows the ${data.heat_classes.length} largest classes`,
  ];
  byId("notes").append([...data.notes, ...limits.filter(Boolean)].join("; "));
  byId("footer").append(`Made with textgain ${data.version}. The page quotes short passages of the documents.`);
}

function drawRanking() {
  const columns = { rank: whole, term: termButton, score: short, documents: whole, class: (name) => String(name ?? "") };
  if (data.groups.length) columns.group = whole;
  const style = (name) => (["term", "class"].includes(name) ? {} : { class: "number" });
  const rows = data.ranking.map((row) => {
    const cells = Object.entries(columns).map(([name, show]) => element("td", style(name), show(row[name])));
    const words = `${folded(row.term)}\n${folded(spellings.get(row.term) ?? "")}`;
    return { ...row, words, class: String(row.class ?? ""), node: element("tr", {}, ...cells) };
  });
  let [key, sign] = ["rank", 1];
  const headings = Object.keys(columns).map((name) => {
    const sort = () => {
      [key, sign] = [name, name === key ? -sign : ["score", "documents"].includes(name) ? -1 : 1];
      update();
    };
    return element("th", { ...style(name), "data-key": name }, button(name, sort));
  });
  function update() {
    const typed = byId("search").value;
    const query = folded(typed);
    const exact = query ? termOf(typed) : undefined;
    // The term itself, then the terms that hold the query, then those of a class that does.
    // The page cannot stem a word that the corpus lacks, so a stem that begins it will do.
    const couldBeStem = (term) => !exact && data.lookup.stems && term.length > 3 && query.startsWith(term);
    const isNear = (row) => row.words.includes(query) || Boolean(couldBeStem(row.term));
    const closeness = (row) => [row.term === exact, isNear(row), folded(row.class).includes(query)].indexOf(true);
    const shown = rows.map((row) => ({ ...row, tier: closeness(row) })).filter((row) => row.tier >= 0);
    shown.sort((a, b) => a.tier - b.tier || sign * ((a[key] > b[key]) - (a[key] < b[key])) || a.rank - b.rank);
    byId("answer").replaceChildren(...(query ? answer(typed, exact, shown) : []));
    byId("ranking").tBodies[0].replaceChildren(...shown.map((row) => row.node));
    byId("shown").textContent = `${whole(shown.length)} of ${whole(rows.length)}`;
    for (const heading of headings) {
      heading.setAttribute("aria-sort", heading.dataset.key !== key ? "none" : sign > 0 ? "ascending" : "descending");
    }
  }
  byId("ranking").tHead.append(element("tr", {}, ...headings));
  byId("search").addEventListener("input", update);
  update();
}

// What the rows do not tell: why a word is out, which stem it has, and where a class's keywords are.
function answer(typed, term, shown) {
  const query = folded(typed);
  const lines = [];
  const classes = data.classes.filter(({ name }) => folded(name) === query);
  if (term === undefined) {
    if (!classes.length) lines.push([`${typed.trim()} — ${whyUnknown(query)}`]);
  } else if (folded(term) !== query) {
    lines.push([`${typed.trim()} counts as `, termButton(term), ` — ${standing(term)}`]);
  } else if (shown[0]?.term !== term) {
    lines.push([termButton(term), ` — ${standing(term)}`]);
  }
  for (const { name, card } of classes) {
    const reveal = () => {
      findClass("");
      card.focus();
    };
    lines.push([button(`The keywords of the class ${name}`, reveal, { class: "class" })]);
  }
  return lines.map((parts) => element("p", {}, ...parts));
}

function findClass(typed) {
  byId("find-class").value = typed;
  for (const { name, card } of data.classes) card.hidden = !folded(name).includes(folded(typed));
}

function drawCurve() {
  if (!data.curve.length) return;
  const scores = data.curve.map(([, score]) => score);
  const [low, high] = [Math.min(0, ...scores), Math.max(1e-12, ...scores)];
  const last = Math.max(data.curve.at(-1)[0], data.terms_kept, 2);
  const x = (rank) => 55 + (385 * Math.log(rank)) / Math.log(last);
  const y = (score) => 290 - (270 * (score - low)) / (high - low);
  const chart = byId("curve");
  for (const score of [0, 1, 2, 3, 4].map((step) => low + ((high - low) * step) / 4)) {
    chart.append(shape("line", { x1: 55, x2: 440, y1: y(score), y2: y(score), stroke: "#dde2e8" }));
    chart.append(shape("text", { x: 49, y: y(score) + 4, "text-anchor": "end" }, String(+score.toPrecision(3))));
  }
  for (let rank = 1; rank <= last; rank *= 10) {
    chart.append(shape("text", { x: x(rank), y: 306, "text-anchor": "middle" }, whole(rank)));
  }
  const cut = x(data.terms_kept);
  const points = data.curve.map(([rank, score]) => `${x(rank)},${y(score)}`).join(" ");
  chart.append(
    shape("text", { x: 247, y: 324, "text-anchor": "middle" }, "rank"),
    shape("polyline", { points, fill: "none", stroke: "#2563a8", "stroke-width": 2 }),
    shape("line", { x1: cut, x2: cut, y1: 16, y2: 290, stroke: "#c2410c", "stroke-dasharray": "5 4" }),
    shape("text", { x: cut, y: 11, "text-anchor": cut > 400 ? "end" : "middle" }, `cut at ${whole(data.terms_kept)}`),
  );
}

function drawGroups() {
  byId("grouping").hidden = !data.groups.length;
  for (const group of data.groups) {
    const size = hint(`${whole(group.terms)} ${group.terms === 1 ? "term" : "terms"}`, "span");
    const heading = element("h3", {}, `${group.group}. ${group.class ?? "no label"} `, size);
    byId("groups").append(element("div", { class: "card" }, heading, element("p", {}, ...group.leading_terms.map(termButton))));
  }
}

function drawKeywords() {
  for (const own of data.classes) {
    const bars = own.keywords.map((keyword) => {
      const width = (100 * keyword.score) / own.keywords[0].score;
      const style = `background: linear-gradient(90deg, var(--pale) ${width}%, #fff ${width}%)`;
      return element(
        "div", { class: isDoubtful(keyword) ? "keyword doubtful" : "keyword" },
        element("div", { class: "bar", style }, termButton(keyword.term), hint(short(keyword.score), "span")),
        element("p", { class: "evidence" }, ...evidence(keyword)),
      );
    });
    const heading = element("h3", {}, `${own.name} `, hint(counted(own.documents, "document"), "span"));
    own.card = element("div", { class: "card", tabindex: -1 }, heading, ...(bars.length ? bars : [hint("No keywords.")]));
    byId("keywords").append(own.card);
  }
  const keywords = data.classes.flatMap((own) => own.keywords);
  const doubtful = keywords.filter(isDoubtful).length;
  byId("chance").append(
    `Chance could explain ${doubtful ? whole(doubtful) : "none"} of the ${counted(keywords.length, "keyword")}`,
    ` (q above ${data.chance_rate})${doubtful ? "; those are marked" : ""}.`,
  );
  byId("find-class").hidden = data.classes.length <= 6;
  byId("find-class").addEventListener("input", (event) => findClass(event.target.value));
}

function drawHeat() {
  const names = data.heat_classes.map((name) => element("th", { class: "name" }, element("span", {}, name)));
  const cell = (share) => {
    const style = `background: rgb(37 99 168 / ${share ** 0.7}); color: ${share > 0.55 ? "#fff" : "inherit"}`;
    return element("td", { style }, share >= 0.005 ? String(Math.round(100 * share)) : "");
  };
  const rows = data.heat.map(({ term, shares }) => element("tr", {}, element("th", {}, termButton(term)), ...shares.map(cell)));
  byId("heat").classList.toggle("many", names.length > 8);
  byId("heat").append(element("tr", {}, element("th", {}), ...names), ...rows);
}

function drawFindings() {
  const cards = data.findings.map((found) =>
    element(
      "div", { class: "card" },
      element("h3", {}, `${found.kind} `, hint(`${whole(found.documents)} documents: ${found.detail}`, "span")),
      element("p", {}, ...found.terms.flatMap((term) => [decorated(plainButton(term), term, false), " "])),
      element("p", {}, `${found.example} `, hint(found.place, "span")),
      element("p", {}, "Fix: ", element("code", {}, found.fix)),
    ),
  );
  byId("findings").append(...(cards.length ? cards : ["No boilerplate, markup, duplicates or uneven classes were found."]));
  if (!data.advice.length) return;
  byId("advice").append(...data.advice.slice(0, -1).map((sentence) => element("p", {}, sentence)), element("pre", {}, data.advice.at(-1)));
}

document.addEventListener("keydown", (event) => event.key === "Escape" && !byId("explanation").hidden && visit(null));
window.addEventListener("popstate", () => showPanel(termInAddress()));
for (const draw of [drawSummary, drawRanking, drawCurve, drawGroups, drawKeywords, drawHeat, drawFindings]) draw();
showPanel(termInAddress());
