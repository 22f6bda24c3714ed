"use strict";
// A choice marked data-submits takes effect at once.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});

// A slow button says what it is doing, and is not pressed twice.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (!button?.dataset.busy) return;
  if (button.ariaBusy) return event.preventDefault();
  const label = button.textContent;
  Object.assign(button, { ariaBusy: "true", textContent: button.dataset.busy });
  const restore = () => Object.assign(button, { ariaBusy: null, textContent: label });
  addEventListener("pageshow", restore, { once: true });
});

// Whatever a page saves belongs to the drafts that it was opened in, even if they close meanwhile.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.getAttribute("method") !== "post" || formData.has("in_drafts")) return;
  const banners = [...document.querySelectorAll(".site-notice[data-draft]")];
  if (banners.length) formData.set("in_drafts", banners.map((b) => b.dataset.draft).join(" "));
}, true);

// Back fetches a form afresh and types its fields in again. Only this mark shows that it is the same.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.getAttribute("method") !== "post" || !formData.has("csrfmiddlewaretoken")) return;
  if (!history.state?.visit) history.replaceState({ ...history.state, visit: Math.random() }, "");
  formData.set("page_visit", history.state.visit);
}, true);

// Unfold writes a chosen file's name into a text box beside it, and fails where there is none.
for (const input of document.querySelectorAll("input[type=file]")) input.hasChangeListener = true;
