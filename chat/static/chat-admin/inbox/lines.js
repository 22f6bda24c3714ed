// The open conversation's messages, files, changes of status and private notes, in order.
import { el } from "../../chat/dom.js";
import { renderMarkdown } from "../../chat/markdown.js";
import { $, customerOf, fill, locale, moment, words } from "./page.js";

const lines = $("lines");
const notesShown = new Set();
let lastOffset = -1;
let isFollowing = true;

export const lastShown = () => lastOffset;

export function clearLines() {
  lines.replaceChildren();
  notesShown.clear();
  lastOffset = -1;
  isFollowing = true;
}

export function showLines(row) {
  const nameOf = (username) => row.colleagues.find((one) => one.username === username)?.name ?? username;
  for (const event of row.events.filter(({ offset }) => offset > lastOffset)) {
    lastOffset = event.offset;
    place(event.kind === "status" ? status(event, nameOf) : message(event, row, nameOf), event.offset);
  }
  for (const note of row.notes.filter(({ id }) => !notesShown.has(id))) {
    notesShown.add(note.id);
    place(noteLine(note, nameOf), note.before_offset - 0.5);
  }
  follow();
}

export function follow(always = false) {
  isFollowing ||= always;
  if (isFollowing) lines.scrollTop = lines.scrollHeight;
}

function place(element, order) {
  if (!element) return;
  element.dataset.order = order;
  let before = lines.lastElementChild;
  while (before && Number(before.dataset.order) > order) before = before.previousElementSibling;
  lines.insertBefore(element, before ? before.nextSibling : lines.firstChild);
}

const aside = (...parts) => el("p", { class: "quiet" }, parts.filter(Boolean).join(" · "));
const bubble = (kind, heading, body) => el("div", { class: `bubble ${kind}` }, el("small", {}, heading), body);

function status(event, nameOf) {
  const text = words.statuses[event.status];
  // Resolving hands back too, and has a line of its own.
  return text && !event.resolved && aside(text, nameOf(event.author), moment(event.at));
}

function message(event, row, nameOf) {
  if (!event.text && !event.file) return null;
  const names = { customer: customerOf(row), agent: row.agent, browser: words.opening };
  const name = names[event.source] ?? (nameOf(event.author) || event.name || words.staff);
  const body = el("div", { dir: "auto" });
  if (event.file) body.append(attachment(event));
  else if (["agent", "staff"].includes(event.source)) {
    body.className = "markdown";
    body.append(renderMarkdown(event.text, row.image_hosts, words.image));
  } else body.append(event.text);
  return bubble(event.source, `${name} · ${moment(event.at)}`, body);
}

function attachment({ file, url }) {
  const size = Math.ceil(file.size / 1024).toLocaleString(locale, { style: "unit", unit: "kilobyte" });
  const picture = file.type.startsWith("image/") ? el("img", { src: url, alt: "" }) : "";
  const link = { class: "attachment", href: url, target: "_blank", rel: "noopener" };
  return el("a", link, picture, el("bdi", {}, file.name), ` (${size})`);
}

function noteLine({ kind, author, text, at }, nameOf) {
  if (kind === "assigned") return aside(text ? fill("assignedTo", nameOf(text)) : words.unassigned, author !== text && nameOf(author), moment(at));
  return bubble("note", `${words.note} · ${nameOf(author)} · ${moment(at)}`, el("div", { dir: "auto" }, text));
}

// Only the reader's own scrolling upwards lets go of the end: pictures and warnings move it too.
let lastTop = 0;
lines.onscroll = () => {
  const isAtEnd = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 60;
  if (isAtEnd || lines.scrollTop < lastTop) isFollowing = isAtEnd;
  lastTop = lines.scrollTop;
};
lines.addEventListener("load", () => follow(), true);
new ResizeObserver(() => follow()).observe(lines);
