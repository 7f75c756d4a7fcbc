// Keeps the page current. The server has escaped every text in what it sends.
const INTERVAL_MS = 2000;
const TIMEOUT_MS = 10000;
const main = document.querySelector("main");

async function refresh() {
  // A user who is copying a run's id must not lose the selection.
  if (!document.hidden && getSelection().isCollapsed) {
    // The page's own address may hold a password, which `fetch` refuses.
    const address = new URL("live", location.origin + location.pathname);
    const text = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) })
      .then((response) => (response.ok ? response.text() : null))
      .catch(() => null);
    document.getElementById("away").hidden = text !== null;
    if (text !== null) {
      const tables = () => [...main.querySelectorAll(".table")];
      const scrolled = tables().map((table) => table.scrollLeft);
      main.innerHTML = text;
      tables().forEach((table, index) => (table.scrollLeft = scrolled[index] ?? 0));
    }
  }
  setTimeout(refresh, INTERVAL_MS);
}

setTimeout(refresh, INTERVAL_MS);
