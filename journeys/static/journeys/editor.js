// Joins the drawing, its canvas, the panel, the toolbar and the keyboard.
import { Canvas } from "./canvas.js";
import { Drawing, START } from "./drawing.js";
import { Panel } from "./panel.js";
import { checker } from "./problems.js";
import { guardUnsavedWork } from "./saving.js";
import { arrowName, stepName, stepOptions, words } from "./words.js";

const ZOOM_STEP = 1.3;

const root = document.getElementById("journey-editor");
const stage = root.querySelector(".journey-stage");
const field = document.getElementById("id_graph");
const finder = document.getElementById("journey-find");
const editable = "editable" in root.dataset;
const walked = [...document.querySelectorAll(".journey-walk li")].map((item) => item.dataset.step);
root.querySelector(".journey-problems").hidden = walked.length > 0;

const drawing = new Drawing(field.value);
const canvas = new Canvas(stage, drawing, { editable, walked, onAdd: add });
const panel = new Panel(root.querySelector(".journey-panel"), drawing, { editable });
const check = checker(root, drawing, canvas);
const isFull = () => drawing.graph.states.length >= Number(root.dataset.mostSteps);

function add(kind, after = drawing.selected ?? (drawing.graph.states.length ? null : START)) {
  if (isFull()) return;
  drawing.addStep(kind, after);
  panel.focus();
}

const viewing = {
  zoomIn: () => canvas.zoom(ZOOM_STEP),
  zoomOut: () => canvas.zoom(1 / ZOOM_STEP),
  fit: () => canvas.fit(),
  up: () => canvas.move(0, -1),
  down: () => canvas.move(0, 1),
  left: () => canvas.move(-1, 0),
  right: () => canvas.move(1, 0),
  open: () => panel.focus(),
  close: () => drawing.select(null),
};
const editing = {
  add: (kind = "chat") => add(kind),
  undo: () => drawing.undo(),
  redo: () => drawing.redo(),
  connect() {
    drawing.connect(drawing.selected, document.getElementById("journey-target").value);
    panel.focus();
  },
  remove() {
    drawing.remove();
    stage.focus({ preventScroll: true });
  },
};
const actions = editable ? { ...viewing, ...editing } : viewing;
const KEYS = {
  ...{ arrowup: "up", arrowdown: "down", arrowleft: "left", arrowright: "right" },
  ...{ "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", enter: "open", escape: "close" },
  ...{ n: "add", delete: "remove", backspace: "remove" },
};

function actionFor({ key, target, ctrlKey, metaKey, shiftKey, altKey }) {
  const pressed = key.toLowerCase();
  if (!ctrlKey && !metaKey) return target === stage && !altKey && KEYS[pressed];
  // Text boxes keep the browser's own undo.
  if (target.matches("textarea, input")) return null;
  return { z: shiftKey ? "redo" : "undo", y: "redo" }[pressed];
}

root.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const action = actions[actionFor(event)];
  if (action) {
    event.preventDefault();
    action();
    // Undoing may hide the control that had the focus.
    if (!document.activeElement.offsetParent) stage.focus({ preventScroll: true });
  } else if (event.key === "Escape") {
    stage.focus();
  }
});
// Enter in a one-line box would send the whole form.
root.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
root.addEventListener("click", ({ target }) => actions[target.dataset.do]?.(target.dataset.kind));

finder.addEventListener("focus", () => finder.replaceChildren(finder.options[0], ...stepOptions(drawing.steps)));
finder.addEventListener("change", () => finder.value && canvas.goTo(finder.value));
document.getElementById("id_agent")?.addEventListener("change", check);

function showDrawing() {
  field.value = drawing.text;
  canvas.draw();
  const off = { undo: !drawing.canUndo, redo: !drawing.canRedo, add: isFull() };
  for (const button of root.querySelectorAll("[data-do]")) button.disabled = Boolean(off[button.dataset.do]);
  check();
}

function showSelection() {
  const { current } = drawing;
  canvas.showSelection();
  panel.fill();
  if (finder.value !== drawing.selected) finder.value = "";
  const name = current && (current.kind ? stepName(current) : arrowName(current) || words.always);
  document.getElementById("journey-selected").textContent = name ?? "";
}

drawing.addEventListener("edit", showDrawing);
drawing.addEventListener("review", () => panel.takeReview());
drawing.addEventListener("select", showSelection);
showDrawing();
showSelection();
finder.append(...stepOptions(drawing.steps));
if (editable) guardUnsavedWork(field.form, { unsaved: "unsaved" in root.dataset });
