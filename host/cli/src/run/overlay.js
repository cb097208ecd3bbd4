// `tickhost dev` adds this to each page. It shows build errors and panics, and reloads a page whose files change.

/** @typedef {{building: boolean, build_error: string | null, errors: string[], page_changes: number}} Status */

const PERIOD_MS = 400;

const panel = document.createElement("div");
const title = panel.appendChild(document.createElement("strong"));
const close = panel.appendChild(document.createElement("button"));
const details = panel.appendChild(document.createElement("pre"));
panel.id = "tickhost-dev";
panel.role = "alert";
panel.style.cssText = `all: initial; display: none; position: fixed; z-index: 2147483647; left: 12px; bottom: 12px;
  box-sizing: border-box; max-width: calc(100vw - 24px); max-height: 60vh; overflow: auto; padding: 10px 14px;
  border-left: 4px solid; border-radius: 6px; background: #16181df2; color: #eee; font: 14px system-ui, sans-serif`;
details.style.cssText = "all: initial; display: block; color: inherit; font: 13px/1.4 monospace; white-space: pre-wrap";
close.style.cssText = "all: initial; float: right; margin-left: 16px; color: #aaa; font: inherit; cursor: pointer";
close.textContent = "Hide";
close.addEventListener("click", () => (panel.style.display = "none"));
document.body.append(panel);

/**
 * A panel that was hidden stays so until there is something else to say.
 * @param {string} heading
 * @param {string} text
 */
function show(heading, text = "") {
  if (heading === title.textContent && text === details.textContent) return;
  title.textContent = heading;
  details.textContent = text;
  details.style.marginTop = text ? "8px" : "0";
  panel.style.borderColor = text ? "#f0605d" : "#e3b341";
  panel.style.display = heading ? "block" : "none";
}

/** @type {number | undefined} */
let pageChanges;
for (;;) {
  try {
    /** @type {Status} */
    const status = await (await fetch("/tickhost/dev.json")).json();
    if ((pageChanges ??= status.page_changes) !== status.page_changes) {
      location.reload();
      break;
    }
    if (status.building) show("Building…");
    else if (status.build_error) show("The new build failed, and the old game plays on", status.build_error);
    else if (status.errors.length > 0) show("The game failed", status.errors.join("\n\n"));
    else show("");
  } catch {
    show("tickhost dev has stopped");
    // No count matches this, so the page reloads when it is back.
    pageChanges = -1;
  }
  await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
}

export {};
