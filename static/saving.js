// Answers and marks save themselves. Until the server has a text, it is a draft: marked as
// unsaved, kept in this browser, and sent again and again.
"use strict";

(() => {
  const form = document.querySelector("form[data-saves]");
  if (!form) return;
  // By field: its `text`, and in `was` every text that the server may hold from this page.
  const drafts = new Map();
  const known = (name) => form.elements[`was-${name}`];
  const statusOf = (name) => document.querySelector(`[data-status="${CSS.escape(name)}"]`);
  const key = (name) => `${form.dataset.saves} ${name}`;
  let timer, queue = Promise.resolve();

  function remember(name, draft) {
    draft ? drafts.set(name, draft) : drafts.delete(name);
    try {
      draft ? localStorage.setItem(key(name), JSON.stringify(draft)) : localStorage.removeItem(key(name));
    } catch {} // With storage off, the warning before leaving is the only guard.
  }

  function say(name, words, kind = "") {
    const tag = Object.assign(document.createElement("span"), { className: `tag ${kind}`, textContent: words });
    statusOf(name).replaceChildren(tag);
  }

  function soon(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(save, milliseconds);
  }

  const save = () => (queue = queue.then(exchange));

  function outgoing() {
    const body = new URLSearchParams(), sent = new Map();
    for (const [name, draft] of drafts) {
      if (draft.isRefused) continue;
      sent.set(name, draft.text);
      body.append(name, draft.text);
      for (const each of draft.was) body.append(`was-${name}`, each);
      remember(name, { ...draft, was: [...new Set([...draft.was.slice(0, 3), ...draft.was.slice(-8), draft.text])] });
    }
    for (const { name, value } of document.querySelectorAll("[name^=seen-]")) body.append(name, value);
    return { body, sent };
  }

  // Sends the drafts, and hears the state of every field.
  async function exchange() {
    const { body, sent } = outgoing();
    let page, trouble = "Eigenweb did not answer. It is kept here, and will be sent again.";
    try {
      const options = { method: "POST", body, headers: { "HX-Request": "true" }, signal: AbortSignal.timeout?.(8000) };
      const response = await fetch(form.getAttribute("action"), options);
      page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (response.headers.has("HX-Redirect")) trouble = "You are signed out. It is kept here until you sign in again.";
      trouble = page.querySelector("[role=alert]")?.textContent ?? trouble;
    } catch {}
    const statuses = [...(page?.querySelectorAll("[data-status]") ?? [])];
    for (const each of statuses) hear(each, sent);
    if (!statuses.length) for (const name of sent.keys()) say(name, `Not saved. ${trouble}`, "bad");
    if (statuses.length ? page.querySelector("[data-waiting]") : sent.size) soon(1500);
    return statuses.length > 0;
  }

  function hear(status, sent) {
    const { status: name, stored, refused } = status.dataset, draft = drafts.get(name);
    if (!statusOf(name) || (draft && !sent.has(name))) return;
    if (refused !== undefined) remember(name, { ...draft, isRefused: true });
    else if (known(name)) {
      if (!draft && known(name).value !== stored) form.elements[name].value = stored;
      known(name).value = stored;
      const isNewer = draft && draft.text !== sent.get(name);
      if (draft) remember(name, isNewer && { text: draft.text, was: [stored] });
      if (isNewer) return;
    }
    if (statusOf(name).innerHTML !== status.innerHTML) statusOf(name).innerHTML = status.innerHTML;
    statusOf(name).dataset.stored = stored;
  }

  document.addEventListener("input", ({ target: { form: its, name, value } }) => {
    if (its !== form) return;
    const draft = { was: [known(name).value], ...drafts.get(name), text: value, isRefused: false };
    remember(name, draft);
    say(name, "Not saved yet");
    soon(400);
  });

  // Of two texts for one field, the user picks one.
  document.addEventListener("click", ({ target }) => {
    if (!("keeps" in target.dataset)) return;
    const { status: name, stored } = target.closest("[data-status]").dataset;
    const text = target.dataset.keeps === "saved" ? stored : drafts.get(name)?.text ?? target.value;
    form.elements[name].value = text;
    known(name).value = stored;
    remember(name, { text, was: [stored] });
    save();
  });

  // Only the button's own word is submitted, once every text is saved.
  let isSubmitting = false;
  form.addEventListener("submit", async (event) => {
    if (isSubmitting || event.submitter?.value === "take-back") return;
    event.preventDefault();
    const isReady = (await save()) && !drafts.size, [unsaved] = drafts.keys();
    if (event.submitter?.value === "hand-in") document.getElementById("not-handed-in").hidden = isReady;
    if (!isReady) return unsaved && statusOf(unsaved).scrollIntoView({ block: "center" });
    isSubmitting = Boolean(event.submitter?.name);
    if (isSubmitting) setTimeout(() => form.requestSubmit(event.submitter));
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const name of [...formData.keys()]) if (name !== "action") formData.delete(name);
  });

  // Enter moves down a column of marks, and Shift+Enter up.
  document.addEventListener("keydown", (event) => {
    const column = event.key === "Enter" && event.target.dataset.column;
    if (!column) return;
    event.preventDefault();
    const boxes = [...document.querySelectorAll(`[data-column=${column}]`)];
    const next = boxes[boxes.indexOf(event.target) + (event.shiftKey ? -1 : 1)];
    (next ?? document.querySelector("[rel=next]"))?.focus();
    next?.select();
    next?.scrollIntoView({ block: "center" });
  });

  addEventListener("online", save);
  document.addEventListener("visibilitychange", save);
  document.addEventListener("htmx:afterRequest", save);
  addEventListener("beforeunload", (event) => {
    try {
      if ([...drafts.keys()].every((name) => localStorage.getItem(key(name)))) return;
    } catch {}
    if (drafts.size) event.preventDefault();
  });
  // A student who closes the tab may never open this browser again.
  addEventListener("pagehide", () => {
    const { body, sent } = outgoing();
    if (sent.size) fetch(form.getAttribute("action"), { method: "POST", body, keepalive: true }).catch(() => {});
  });

  for (const { name: was } of document.querySelectorAll("[name^=was-]")) {
    const name = was.slice(4);
    try {
      const { text, was } = JSON.parse(localStorage.getItem(key(name)));
      drafts.set(name, { text, was });
      if (!form.elements[name].readOnly) form.elements[name].value = text;
      say(name, "Not saved yet");
    } catch {} // There is no draft.
  }
  if (drafts.size) save();
})();
