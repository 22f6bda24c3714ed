// The list of conversations, in the view that is chosen: mine, unassigned, all or resolved.
import { el } from "../../chat/dom.js";
import { $, customerOf, fill, locale, moment, now, session, words } from "./page.js";

const REMEMBERED = "agentsite-inbox-view";
const pageTitle = document.title;
const needsStaff = (row) => row.handed_off || row.needs_approval;
const VIEWS = {
  mine: (row) => needsStaff(row) && row.assignee === session.user,
  unassigned: (row) => needsStaff(row) && !row.assignee,
  all: () => true,
  resolved: () => false,
};
let view = localStorage.getItem(REMEMBERED) in VIEWS ? localStorage.getItem(REMEMBERED) : "all";
let latest = { conversations: [], resolved: [] };

export function showList(frame = latest) {
  latest = frame;
  const groups = { approving: [], waiting: [], answered: [], recent: [], closed: view === "resolved" ? frame.resolved : [] };
  for (const row of frame.conversations.filter(VIEWS[view])) {
    if (row.needs_approval) groups.approving.push(row);
    if (row.needs_approval && !row.handed_off) continue;
    groups[row.waiting_since ? "waiting" : row.handed_off ? "answered" : "recent"].push(row);
  }
  const focused = document.activeElement.closest("#rows a")?.hash;
  for (const [id, rows] of Object.entries(groups)) {
    $(id).replaceChildren(...rows.map(item));
    $(id).parentElement.hidden = !rows.length && id !== (view === "resolved" ? "closed" : "waiting");
  }
  links().find((link) => link.hash === focused)?.focus();
  for (const tab of $("views").children) {
    const count = frame.conversations.filter(needsStaff).filter(VIEWS[tab.value]).length;
    tab.querySelector("span").textContent = count || "";
    tab.ariaCurrent = tab.value === view ? "true" : null;
  }
  const due = frame.conversations.filter((row) => row.needs_approval || row.waiting_since).length;
  document.title = due ? `(${due}) ${pageTitle}` : pageTitle;
  refreshList();
}

const links = () => [...$("rows").querySelectorAll("a")];

function item(row) {
  const state = row.waiting_since
    ? el("span", { "data-since": row.waiting_since, "data-overdue": row.overdue_at ?? "" })
    : el("small", {}, moment(row.resolved_at ?? row.updated_at));
  return el(
    "li",
    {},
    el(
      "a",
      { href: `#${row.id}` },
      el("b", { dir: "auto" }, customerOf(row)),
      state,
      el("span", { class: "said", dir: "auto" }, row.requests.join(" · ") || row.last_said),
      el("small", { class: "said" }, [row.agent, row.assignee_name].filter(Boolean).join(" · ")),
    ),
  );
}

export function refreshList() {
  for (const link of links()) link.ariaCurrent = link.hash === location.hash;
  for (const badge of $("rows").querySelectorAll("[data-since]")) {
    const seconds = Math.max(0, now() - Date.parse(badge.dataset.since)) / 1000;
    const units = Object.entries({ day: 86400, hour: 3600, minute: 60 });
    const [unit, size] = units.find(([, size]) => seconds >= size) ?? ["second", 1];
    badge.textContent = fill("waiting", Math.floor(seconds / size).toLocaleString(locale, { style: "unit", unit }));
    badge.className = `badge ${now() >= Date.parse(badge.dataset.overdue) ? "bad" : "warn"}`;
  }
}

for (const tab of $("views").children) {
  tab.onclick = () => {
    localStorage.setItem(REMEMBERED, (view = tab.value));
    showList();
  };
}
setInterval(refreshList, 1000);
