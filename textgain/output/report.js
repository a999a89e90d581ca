"use strict";
// Users' text enters the page only as text nodes, so markup in it stays text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const short = (number) => (Math.abs(number) >= 1000 ? whole(Math.round(number)) : number.toPrecision(4));
const explanations = new Map(data.explanations.map((entry) => [entry.term, entry]));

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
const termButton = (term) =>
  explanations.has(term) ? button(term, () => explain(term), { class: "term" }) : element("span", {}, `${term} `);

function explain(term) {
  const entry = explanations.get(term);
  const panel = byId("explanation");
  const rows = entry.table.map((cells, at) => element("tr", {}, ...cells.map((cell) => element(at ? "td" : "th", {}, cell))));
  const passages = entry.passages.flatMap((passage) => [
    element("p", {}, passage.before, element("mark", {}, passage.match), passage.after),
    hint(`${passage.place} (${passage.classes.join(", ")})`),
  ]);
  panel.replaceChildren(
    button("Close ✕", () => (panel.hidden = true), { class: "close" }),
    element("h2", {}, term),
    element("p", {}, entry.verdict),
    element("table", {}, ...rows),
    hint(entry.more),
    element("pre", {}, entry.arithmetic),
    ...passages,
  );
  panel.hidden = false;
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
    data.classes.length < data.class_count && `the charts show the ${data.classes.length} largest classes`,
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
    return { ...row, class: String(row.class ?? ""), node: element("tr", {}, ...cells) };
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
    const query = byId("search").value.trim().normalize("NFKC").toLowerCase();
    const shown = rows.filter((row) => `${row.term}\n${row.class}`.toLowerCase().includes(query));
    shown.sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])) || a.rank - b.rank);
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
  for (const { name, documents, keywords } of data.classes) {
    const bars = keywords.map(({ term, score }) => {
      const width = (100 * score) / keywords[0].score;
      const style = `background: linear-gradient(90deg, var(--pale) ${width}%, transparent ${width}%)`;
      return element("div", { class: "bar", style }, termButton(term), hint(short(score), "span"));
    });
    const heading = element("h3", {}, `${name} `, hint(`${whole(documents)} documents`, "span"));
    byId("keywords").append(element("div", { class: "card" }, heading, ...(bars.length ? bars : [hint("No keywords.")])));
  }
}

function drawHeat() {
  const names = data.classes.map(({ name }) => element("th", { class: "name" }, element("span", {}, name)));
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
      element("p", {}, ...found.terms.map(termButton)),
      element("p", {}, `${found.example} `, hint(found.place, "span")),
      element("p", {}, "Fix: ", element("code", {}, found.fix)),
    ),
  );
  byId("findings").append(...(cards.length ? cards : ["No boilerplate, markup, duplicates or uneven classes were found."]));
}

document.addEventListener("keydown", (event) => event.key === "Escape" && (byId("explanation").hidden = true));
for (const draw of [drawSummary, drawRanking, drawCurve, drawGroups, drawKeywords, drawHeat, drawFindings]) draw();
