"use strict";
const byId = (id) => document.getElementById(id);
const { times, indices } = JSON.parse(byId("clock").textContent);
const lastRow = times.length - 1;
const span = times[lastRow] - times[0];
const videos = [byId("overlay"), byId("preview")];
let video = videos[0];
let loop = null;

// The row on screen at a time in the videos, which start at zero.
function rowAt(seconds) {
  let low = 0, high = lastRow;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] - times[0] <= seconds + 1e-5) low = middle; else high = middle - 1;
  }
  return low;
}
const currentRow = () => rowAt(video.currentTime);

function timecode(seconds) {
  const hundredths = Math.round(seconds * 100), minutes = Math.floor(hundredths / 6000);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${head}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

function showPosition() {
  const row = currentRow();
  byId("position").textContent = `${timecode(times[row])} · frame ${indices[row]}`;
  byId("cursor").setAttribute("transform", `translate(${(1000 * (times[row] - times[0])) / span})`);
  byId("play").textContent = video.paused ? "Play" : "Pause";
}

// Aim just inside the frame: on its very edge, rounding may show the one before.
function seek(wanted) {
  const row = Math.max(0, Math.min(lastRow, wanted));
  const inside = row < lastRow ? Math.min(0.004, (times[row + 1] - times[row]) / 2) : 0.001;
  video.currentTime = times[row] - times[0] + inside;
  showPosition();
}

function endLoop() {
  loop?.button.setAttribute("aria-pressed", "false");
  loop = null;
  for (const each of videos) each.playbackRate = 1;
}

function goTo(row) {
  endLoop();
  video.pause();
  seek(row);
}

// A pause rejects a play that is still pending, which is no error here.
const play = () => video.play().catch(() => {});
const playOrPause = () => (video.paused ? play() : video.pause());

function startLoop(button) {
  const again = loop?.button === button;
  const { first, last } = button.closest(".event").dataset;
  goTo(Number(first));
  if (again) return;
  loop = { button, from: rowAt(times[first] - times[0] - 0.4), to: rowAt(times[last] - times[0] + 0.4) };
  button.setAttribute("aria-pressed", "true");
  for (const each of videos) each.playbackRate = 0.5;
  byId("viewer").scrollIntoView({ block: "nearest" });
  seek(loop.from);
  play();
}

function switchPicture() {
  const row = currentRow(), playing = !video.paused;
  video.pause();
  video = videos[1 - videos.indexOf(video)];
  for (const each of videos) each.hidden = each !== video;
  byId("heat").setAttribute("aria-pressed", String(video === videos[0]));
  seek(row);
  if (playing) play();
}

function follow() {
  if (loop && (video.ended || currentRow() > loop.to)) {
    seek(loop.from);
    play();
  }
  showPosition();
  if (!video.paused) requestAnimationFrame(follow);
}

function onKey(event) {
  const stride = event.shiftKey ? 10 : 1;
  const action = {
    ArrowLeft: () => goTo(currentRow() - stride),
    ArrowRight: () => goTo(currentRow() + stride),
    " ": event.target.tagName === "BUTTON" ? null : playOrPause,
    h: switchPicture,
    H: switchPicture,
    Escape: endLoop,
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function enablePlayer() {
  for (const each of document.querySelectorAll(".controls, .hint, .loop, #overlay")) each.hidden = false;
  byId("poster").hidden = byId("alone").hidden = true;
  for (const each of videos) {
    each.onplay = follow;
    each.onpause = showPosition;
  }
  byId("play").onclick = playOrPause;
  byId("back").onclick = () => goTo(currentRow() - 1);
  byId("forward").onclick = () => goTo(currentRow() + 1);
  byId("heat").onclick = switchPicture;
  byId("timeline").onclick = (event) => {
    const box = byId("timeline").getBoundingClientRect();
    goTo(rowAt(((event.clientX - box.left) / box.width) * span));
  };
  for (const button of document.querySelectorAll(".loop")) button.onclick = () => startLoop(button);
  for (const figure of document.querySelectorAll("figure[data-row]")) {
    figure.onclick = () => goTo(Number(figure.dataset.row));
  }
  document.onkeydown = onKey;
  seek(Number(document.querySelector(".event:has(.alert)")?.dataset.first ?? 0));
}

if (video?.readyState) enablePlayer();
else video?.addEventListener("loadedmetadata", enablePlayer, { once: true });
