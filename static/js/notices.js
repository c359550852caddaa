// The notices at the foot of the page.
const TIME_TO_READ = 6000;
const notices = document.getElementById("notices");
let shownAt = 0;

export function showNotices(...elements) {
  shownAt = performance.now();
  // A key that is refused three times says so once.
  notices.replaceChildren(...new Map(elements.map((each) => [each.textContent, each])).values());
}

export function notify(textContent, level = "error") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent });
  showNotices(notice);
  return notice;
}

export function clearReadNotices() {
  if (performance.now() - shownAt > TIME_TO_READ) notices.replaceChildren();
}

// Takes a reply's status, or 0 for none. A proxy answers 502 to 504 while the server restarts.
export function checkConnection(status) {
  const isConnected = ![0, 502, 503, 504].includes(status);
  document.getElementById("offline").hidden = isConnected;
  return isConnected;
}

notices.addEventListener("click", ({ target }) => target.closest(".notice")?.remove());
