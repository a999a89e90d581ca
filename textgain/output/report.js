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
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const tidied = (text) => text.replace(/[’´]/g, "'").normalize("NFKC").replace(/\p{DI}/gu, "").trim().split(/\s+/).join(" ");
// Unicode's case folding, which makes ss of ß. It leaves the dotless ı alone.
const folded = (text) =>
  tidied(text).replace(/[^ı]/gu, (letter) => letter.toLowerCase().toUpperCase().toLowerCase()).replaceAll("i\u0307", "i").normalize("NFKC");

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
const plainButton = (term) => button(term, (event) => visit({ term }, event.currentTarget), { class: "term" });
const termButton = (term) => decorated(plainButton(term), term);
const groupButton = (group, text) => button(text, (event) => visit({ group }, event.currentTarget), { class: "group" });
const groupName = (group) => `${group}. ${data.groups[group - 1].class ?? "no label"}`;

const isDoubtful = (keyword) => keyword.q_value > data.chance_rate;
function evidence(keyword) {
  const percent = (share) => `${+(100 * share).toPrecision(share >= 0.995 ? 3 : 2)}%`;
  const times = (ratio) => (ratio < 10 ? ratio.toFixed(1) : whole(Math.round(ratio)));
  const parts = [
    `${percent(keyword.share_in)} vs ${percent(keyword.share_out)} ·`,
    keyword.share_out
      ? `${times(keyword.ratio)}× (${times(keyword.ratio_low)}–${times(keyword.ratio_high)}) ·`
      : `≥${times(keyword.ratio_low)}× ·`,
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
      unpacked.terms.set(term, { reason: block.reason, group: block.group, rank, documents: Number(documents[at]) });
    });
  }
  return unpacked;
}
const isKnown = (term) => explanations.has(term) || lookup().terms.has(term);

// The built-in rule for a word, as in tokenize/words.py. A user's own rule cannot run here, so spaces stand in for it.
const PART = String.raw`[\p{L}\p{N}][\p{L}\p{M}\p{N}]*`;
const EMOJI = String.raw`(?![©®])\p{Extended_Pictographic}\p{Emoji_Modifier}?|\p{Regional_Indicator}{2}`;
const RULE = String.raw`${PART}(?:'${PART})*(?:(?<=[\p{L}\p{M}])(?:\+\+|#)(?![\p{L}\p{M}\p{N}+#]))?|${EMOJI}`;
const WORD = new RegExp(data.lookup.has_own_rule ? String.raw`\S+` : RULE, "gu");
const normalized = data.lookup.keep_case ? tidied : folded;
const stemOf = (word) => lookup().stems.get(word) ?? word;

// The terms that the typed words stand for, known or not, as `readings_of` in analysis/reasons.py finds them.
function termsOf(typed) {
  const query = normalized(typed);
  const words = query.match(WORD) ?? [query];
  // A word's own stem comes first, as the word may also be the stem of another.
  const asTyped = [stemOf(query), query, query.replace(/^\.{3}|\.{3}$/g, "…")];
  if (words.length > data.lookup.longest_term) {
    const term = asTyped.find(isKnown) ?? (data.lookup.phrases ? words.join(" ") : undefined);
    return term ? [term] : [...new Set(words.map(stemOf))];
  }
  // In a phrase, only some of the words are stemmed, and Chinese has no spaces.
  const forms = words.map((word) => [stemOf(word), word]).reduce((heads, own) => heads.flatMap((head) => own.map((word) => `${head} ${word}`)));
  const joined = forms.map((form) => form.replace(/ ?(\p{Script=Han}) ?/gu, "$1"));
  return [[...asTyped, ...forms, ...joined].find(isKnown) ?? words.join(" ")];
}

// Why a term is in or out, as the parts of a paragraph.
function standing(term) {
  const known = lookup().terms.get(term);
  if (!known) return [explanations.get(term)?.verdict ?? whyUnknown(term)];
  const rank = known.rank ? `, at rank ${whole(known.rank)} where ${whole(data.terms_kept)} are kept` : "";
  const group = known.group ? [", in group ", groupButton(known.group, groupName(known.group))] : [];
  return [capitalized(known.reason), rank, ...group, `. It is in ${counted(known.documents, "document")}.`];
}

function whyUnknown(term) {
  const { longest_term: longest, phrases, has_own_rule: hasOwnRule, unlisted_documents: unlisted } = data.lookup;
  const words = term.split(" ");
  const isPhrase = phrases && words.length > 1;
  const dropped = words.find((word) => lookup().dropped.has(word));
  if (!term.match(WORD)) return "Out: the tokenizer finds no letter, digit or emoji in it.";
  if (words.length > longest) return `Out: a term has at most ${counted(longest, "word")} here.`;
  if (dropped && !isPhrase) return `Out: ${dropped} is ${lookup().dropped.get(dropped)}.`;
  const causes = [isPhrase ? "no real phrase" : "never seen as a term"];
  // Only the tokenizer knows where it cuts these.
  const isUnspaced = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]/u.test(term) && term.length > 1;
  if (isUnspaced || hasOwnRule) causes.push(phrases && !isPhrase ? "no real phrase" : "cut into other words");
  if (unlisted) return `Not listed: ${causes.join(", or ")}, or in at most ${counted(unlisted, "document")}.`;
  return `Out: ${causes.join(", or ")}.`;
}

// A paragraph for each term that the typed words stand for.
function readings(typed, terms) {
  const isChanged = terms.length > 1 || (isKnown(terms[0]) && folded(terms[0]) !== folded(typed));
  const lines = terms.map((term) => [isKnown(term) ? termButton(term) : term, " — ", ...standing(term)]);
  if (terms.length > 1) lines.unshift([`${typed.trim()} counts as ${terms.length} terms:`]);
  else if (isChanged) lines[0].unshift(`${typed.trim()} counts as `);
  return lines.map((parts) => element("p", {}, ...parts));
}

function otherClasses(entry) {
  const named = (entry.others.match(/\S+/g) ?? []).map((pair) => {
    const [at, documents] = pair.split(":").map(Number);
    return `${data.classes[at].name} (${whole(documents)} of ${whole(data.classes[at].documents)})`;
  });
  if (entry.unnamed) named.push(`and ${whole(entry.unnamed)} more`);
  return named.length ? `Also in ${named.join(", ")}.` : "";
}

function termPanel(typed) {
  const terms = isKnown(typed) ? [typed] : termsOf(typed);
  const [term] = terms;
  if (terms.length > 1 || !isKnown(term)) return [typed, ...readings(typed, terms)];
  const title = decorated(term, term);
  const entry = explanations.get(term);
  const flag = flags.get(term);
  const remarks = data.classes.flatMap(({ name, keywords }) =>
    keywords.filter((own) => own.term === term).map((own) => element("p", { class: "evidence" }, `A keyword of ${name}: `, ...evidence(own))),
  );
  if (flag) remarks.unshift(element("p", {}, `The audit flags it as ${flag.kind}, as in: ${flag.example}`));
  if (!entry) return [title, element("p", {}, ...standing(term)), ...remarks, hint("textgain explain gives the arithmetic for any term.")];
  const rows = entry.table.map((cells, at) => element("tr", {}, ...cells.map((cell) => element(at ? "td" : "th", {}, cell))));
  const passages = entry.passages.flatMap((passage) => [
    element("p", {}, passage.before, element("mark", {}, passage.match), passage.after),
    hint(`${passage.place} (${passage.classes.join(", ")})`),
  ]);
  return [
    title,
    element("p", {}, entry.lean),
    element("p", {}, entry.verdict),
    ...remarks,
    element("div", { class: "wide" }, element("table", {}, ...rows)),
    hint(otherClasses(entry)),
    element("pre", {}, entry.arithmetic),
    ...passages,
  ];
}

const MEMBERS_AT_A_TIME = 300;
function groupPanel(group) {
  const size = data.groups[group - 1].terms;
  const members = [...lookup().terms].filter(([, known]) => known.group === group).map(([term]) => term);
  const unlisted = members.length < size ? ` The page had no room for the ${whole(size - members.length)} rarest.` : "";
  const list = element("p", { class: "members" });
  const showMore = () => {
    list.append(...members.splice(0, MEMBERS_AT_A_TIME).flatMap((term) => [termButton(term), " "]));
    more.hidden = !members.length;
  };
  const more = button("Show more", showMore, { class: "more" });
  showMore();
  return [`Group ${groupName(group)}`, hint(`${counted(size, "term")}, by rank.${unlisted}`), list, more];
}

// The address names the open term or group, so that links, reloading and Back work. A notebook's frame has no address.
let opener;
const inAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
function visit(subject, from) {
  if (from && !from.closest("aside")) opener = from;
  const hash = String(new URLSearchParams(subject));
  if (location.protocol !== "about:" && hash !== location.hash.slice(1)) {
    history.pushState(null, "", location.href.split("#")[0] + (hash && `#${hash}`));
  }
  showPanel(subject);
}

function showPanel({ term, group }) {
  const panel = byId("explanation");
  const wasOpen = !panel.hidden;
  panel.hidden = !term && !data.groups[group - 1];
  if (panel.hidden) {
    if (wasOpen) (opener?.isConnected ? opener : byId("search")).focus({ preventScroll: true });
    return;
  }
  const [title, ...parts] = term ? termPanel(term) : groupPanel(Number(group));
  panel.replaceChildren(button("Close ✕", () => visit({}), { class: "close" }), element("h2", { id: "term" }, title), ...parts);
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}

// Followed as a link, a section's address would take a notebook's frame to the notebook.
function goToSection(event) {
  const section = event.target.hash && byId(event.target.hash.slice(1));
  if (!section) return;
  event.preventDefault();
  section.scrollIntoView();
  section.focus({ preventScroll: true });
}

function drawSummary() {
  document.title = `${data.title}: textgain report`;
  byId("title").append(data.title);
  const figures = [
    [data.documents, "documents"], [data.classes.length, "classes"], [data.terms_seen, "terms seen"],
    [data.terms_kept, `terms kept, by ${data.method}`], [data.findings.length, "audit findings"],
  ];
  byId("summary").append(...figures.map(([number, name]) => element("div", {}, element("b", {}, whole(number)), name)));
  const limits = [
    data.ranking.length < data.terms_kept && `the ranking lists the first ${whole(data.ranking.length)} terms`,
    data.heat_classes.length < data.classes.length && `the table of terms by class shows the ${data.heat_classes.length} largest classes`,
  ];
  byId("notes").append([...data.notes, ...limits.filter(Boolean)].join("; "));
  byId("footer").append(`Made with textgain ${data.version}. The page quotes short passages of the documents.`);
}

function drawRanking() {
  const columns = { rank: whole, term: termButton, score: short, documents: whole, class: String };
  if (data.groups.length) columns.group = (group) => groupButton(group, whole(group));
  const style = (name) => (["term", "class"].includes(name) ? {} : { class: "number" });
  const rows = data.ranking.map((row) => {
    const words = `${folded(row.term)}\n${folded(spellings.get(row.term) ?? "")}`;
    const values = { ...row, class: String(row.class ?? "") };
    const cells = Object.entries(columns).map(([name, show]) => element("td", style(name), show(values[name])));
    return { ...values, words, owner: folded(values.class), node: element("tr", {}, ...cells) };
  });
  byId("printed").tHead.append(element("tr", {}, ...Object.keys(columns).map((name) => element("th", style(name), name))));
  byId("printed").tBodies[0].append(...rows.map((row) => row.node.cloneNode(true)));

  // Until a heading is clicked, the rows go by rank, and in a search by how well they match.
  let chosen = {};
  const order = () => (chosen.key || byId("search").value.trim() ? chosen : { key: "rank", sign: 1 });
  const headings = Object.keys(columns).map((key) => {
    const sort = () => {
      chosen = { key, sign: key === order().key ? -order().sign : ["score", "documents"].includes(key) ? -1 : 1 };
      update();
    };
    return element("th", { ...style(key), "data-key": key }, button(key, sort));
  });
  const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
  const compare = (a, b) => (typeof a === "string" ? alphabetical(a, b) : a - b);
  function update() {
    const typed = byId("search").value;
    const query = folded(typed);
    const terms = query ? termsOf(typed) : [];
    // The terms themselves, then those that hold the query, then those of a class that does.
    // The page cannot stem a word that the corpus lacks, so a stem that begins it will do.
    const couldBeStem = (term) => data.lookup.stems !== "" && !terms.some(isKnown) && term.length > 3 && query.startsWith(term);
    const closeness = (row) => [terms.includes(row.term), row.words.includes(query) || couldBeStem(row.term), row.owner.includes(query)];
    const shown = rows.map((row) => ({ ...row, match: closeness(row).indexOf(true) })).filter((row) => row.match >= 0);
    const { key = "match", sign = 1 } = order();
    shown.sort((a, b) => sign * compare(a[key], b[key]) || a.rank - b.rank);
    byId("answer").replaceChildren(...(query ? answer(typed, terms, shown) : []));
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

// What the rows do not tell: why a word is out, which terms it makes, and where a class's keywords are.
function answer(typed, terms, shown) {
  const query = folded(typed);
  const classes = data.classes.filter(({ name }) => folded(name) === query);
  const isFirstRow = terms.length === 1 && shown[0]?.term === terms[0] && folded(terms[0]) === query;
  const isOnlyClass = classes.length && (terms.length > 1 || !isKnown(terms[0]));
  const links = classes.map(({ name, card }) => {
    const reveal = () => {
      findClass("");
      card.focus();
    };
    return element("p", {}, button(`The keywords of the class ${name}`, reveal, { class: "class" }));
  });
  return [...(isFirstRow || isOnlyClass ? [] : readings(typed, terms)), ...links];
}

function findClass(typed) {
  byId("find-class").value = typed;
  for (const { name, card } of data.classes) card.classList.toggle("unmatched", !folded(name).includes(folded(typed)));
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
    chart.append(shape("line", { x1: 55, x2: 440, y1: y(score), y2: y(score) }));
    chart.append(shape("text", { x: 49, y: y(score) + 4, "text-anchor": "end" }, String(+score.toPrecision(3))));
  }
  for (let rank = 1; rank <= last; rank *= 10) {
    chart.append(shape("text", { x: x(rank), y: 306, "text-anchor": "middle" }, whole(rank)));
  }
  const cut = x(data.terms_kept);
  const points = data.curve.map(([rank, score]) => `${x(rank)},${y(score)}`).join(" ");
  chart.append(
    shape("text", { x: 247, y: 324, "text-anchor": "middle" }, "rank"),
    shape("polyline", { points }),
    shape("line", { x1: cut, x2: cut, y1: 16, y2: 290, class: "cut" }),
    shape("text", { x: cut, y: 11, "text-anchor": cut > 400 ? "end" : "middle" }, `cut at ${whole(data.terms_kept)}`),
  );
}

function drawGroups() {
  byId("grouping").hidden = byId("to-groups").hidden = !data.groups.length;
  for (const group of data.groups) {
    const heading = element("h3", {}, groupButton(group.group, groupName(group.group)), " ", hint(counted(group.terms, "term"), "span"));
    byId("groups").append(element("div", { class: "card" }, heading, element("p", {}, ...group.leading_terms.map(termButton))));
  }
}

function drawKeywords() {
  for (const own of data.classes) {
    const isSmall = own.documents < data.small_class;
    const bars = own.keywords.map((keyword) => {
      const width = (100 * keyword.score) / own.keywords[0].score;
      const style = `background: linear-gradient(90deg, var(--pale) ${width}%, var(--paper) ${width}%)`;
      return element(
        "div", { class: isSmall || isDoubtful(keyword) ? "keyword doubtful" : "keyword" },
        element("div", { class: "bar", style }, termButton(keyword.term), hint(short(keyword.score), "span")),
        keyword.variants?.length ? element("p", { class: "evidence variants" }, `Also: ${keyword.variants.join(" · ")}`) : "",
        element("p", { class: "evidence" }, ...evidence(keyword)),
      );
    });
    const heading = element("h3", {}, `${own.name} `, hint(counted(own.documents, "document"), "span"));
    const warning = isSmall ? element("p", { class: "hint warning" }, "Too small for trustworthy keywords.") : "";
    own.card = element("div", { class: "card", tabindex: -1 }, heading, warning, ...(bars.length ? bars : [hint("No keywords.")]));
    byId("keywords").append(own.card);
  }
  const keywords = data.classes.flatMap((own) => own.keywords);
  const doubtful = keywords.filter(isDoubtful).length;
  byId("chance").append(
    `Chance could explain ${doubtful ? whole(doubtful) : "none"} of the ${counted(keywords.length, "keyword")}`,
    ` (q above ${data.chance_rate})${doubtful ? "; those are marked" : ""}.`,
  );
  byId("cautions").append(...data.cautions.map((note) => element("p", { class: "hint warning" }, `${capitalized(note)}.`)));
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
      element("h3", {}, `${found.kind} `, hint(`${counted(found.documents, "document")}: ${found.detail}`, "span")),
      element("p", {}, ...found.terms.flatMap((term) => [decorated(plainButton(term), term, false), " "])),
      element("p", {}, `${found.example} `, hint(found.place, "span")),
      element("p", {}, "Fix: ", element("code", {}, found.fix)),
    ),
  );
  byId("findings").append(...(cards.length ? cards : ["No boilerplate, markup, duplicates or uneven classes were found."]));
  if (!data.advice.length) return;
  const command = element("pre", {}, data.advice.at(-1));
  // Unlike navigator.clipboard, this works in a notebook's frame. If it fails, the text is at least selected.
  const copy = (event) => {
    getSelection().selectAllChildren(command);
    event.currentTarget.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
  };
  const sentences = data.advice.slice(0, -1).map((sentence) => element("p", {}, sentence));
  byId("advice").append(...sentences, command, button("Copy", copy, { "aria-live": "polite" }));
}

document.querySelector("nav").addEventListener("click", goToSection);
document.addEventListener("keydown", (event) => event.key === "Escape" && !byId("explanation").hidden && visit({}));
window.addEventListener("popstate", () => showPanel(inAddress()));
for (const draw of [drawSummary, drawRanking, drawCurve, drawGroups, drawKeywords, drawHeat, drawFindings]) draw();
showPanel(inAddress());
