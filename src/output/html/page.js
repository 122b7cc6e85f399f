// Which sections go where, and how each is drawn.

/** @import { Section } from "./data.js" */
import { bars, columns } from "./charts.js";
import { only, textOf } from "./data.js";
import { definitions, make } from "./dom.js";
import { findings } from "./findings.js";
import { figures, heading } from "./headline.js";
import { DataTable } from "./table.js";
import { Treemap } from "./treemap.js";

/** @typedef {(section: Section) => HTMLElement} View */

const PAYLOAD = new Set(["values", "key names"]);

/** @type {Section[]} */
const given = JSON.parse(document.getElementById("data")?.textContent ?? "[]");
const byId = new Map(given.map((section) => [section.id, section]));

/** @type {View} */
const lines = ({ rows }) => make("div", "lines", ...rows.map(([it]) => make("p", "", textOf(it))));
/** @type {View} */
const factList = ({ columns, rows }) =>
  definitions(columns.map((column, place) => [column.heading, textOf(rows[0]?.[place])]));
/** @type {(names?: string) => View} */
const tableOf = (names) => (section) =>
  new DataTable(names ? only(section, names) : section).element;

/**
 * Nothing, if the section is missing or empty.
 * @param {string} id
 * @param {View} view
 * @param {{ half?: boolean, title?: string, hint?: string, always?: boolean }} options
 */
function card(id, view, { half, title, hint, always } = {}) {
  const section = byId.get(id);
  if (!section || !(always || section.rows.length)) return [];
  const element = make("div", half ? "card half" : "card", view(section));
  const name = title ?? section.title;
  if (name) element.prepend(make("h3", "", name));
  const notes = [hint ?? "", ...section.notes].filter((note) => note);
  element.append(...notes.map((note) => make("p", "note", note)));
  element.dataset.section = id;
  return [element];
}

const half = true;
const isCluster = byId.has("slots");

/** @type {Record<string, HTMLElement[][]>} */
const chapters = {
  Findings: [card("findings", findings, { title: "", always: true })],
  Growth: [
    card("unlike", lines),
    card("alerts", tableOf("message last_seen")),
    card("days", (it) => columns(it, "total_bytes", (time) => time.split(" ")[0] ?? ""), { half }),
    card("moved_patterns", tableOf("pattern status bytes_change keys_change"), { half }),
    card("moved_keys", tableOf()),
  ],
  Memory: [
    card("treemap", (it) => new Treemap(it).element, {
      hint: "A divided tile opens when it is chosen. Escape goes back.",
    }),
    card("types", (it) => bars(it, (type) => `type-${type}`), { half }),
    card("parts", (it) => bars(it, (part) => (PAYLOAD.has(part) ? "" : "overhead")), {
      half,
      hint: "Blue is what was stored. Grey is what the server spends on holding it.",
    }),
    card("before_and_after", tableOf(), { half }),
    (byId.get("databases")?.rows.length ?? 0) > 1 ? card("databases", tableOf(), { half }) : [],
  ],
  Lifetime: [
    card("time_left", bars, { half }),
    card("timeline", (it) => columns(it, "size_in_bytes", (step) => step.replace("up to ", "")), {
      half,
    }),
    card("idle", bars, { half }),
    card("lfu", bars, { half }),
    card("hottest_keys", tableOf("key type size_in_bytes idle_seconds lfu_counter estimated")),
  ],
  Shards: [
    isCluster
      ? card("shards", tableOf("source keys total_bytes share maxmemory_share writer saved_at"), {
          title: "",
        })
      : [],
    card("slot_ranges", (it) => columns(it, "size_in_bytes", (range) => range.split(" ")[0] ?? "")),
    card("slots", tableOf("slot keys size_in_bytes share largest_key heaviest_tag estimated")),
  ],
  Patterns: [
    card(
      "patterns",
      tableOf(
        "pattern types keys size_in_bytes share mean_bytes largest_bytes keys_without_ttl overlaps estimated",
      ),
      { title: "" },
    ),
  ],
  Keys: [card("keys", tableOf())],
  About: [
    card(
      "",
      (it) =>
        factList(only(it, "model writer format saved_at checksum file_size used_memory skew")),
      { half, title: "Source", hint: "Made by rdbprof. It has names of keys, and no values." },
    ),
    card("notes", lines, { half }),
  ],
};

const contents = make("div", "");
const main = make("main", "", figures(byId));
for (const [title, cards] of Object.entries(chapters)) {
  if (!cards.flat().length) continue;
  const body = make("div", "cards", ...cards.flat());
  const chapter = make("section", "", make("h2", "", title), body);
  chapter.id = title.toLowerCase();
  contents.append(Object.assign(make("a", "", title), { href: `#${chapter.id}` }));
  main.append(chapter);
}
main.prepend(...card("damage", lines));
document.body.append(heading(byId), make("nav", "contents", contents), main);
