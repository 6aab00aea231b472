"use strict";
// Times are milliseconds. The canvas is only as wide as the window and is redrawn as it scrolls,
// because browsers refuse a canvas as wide as a long piece.
const FUNCTIONS = ["tonic", "predominant", "dominant", "applied", "other"];
const WIDEST_TRACK = 8e6, LOOK_AHEAD = 400, MOST_NOTES_AT_ONCE = 48;
const byId = (id) => document.getElementById(id);
const { chords, notes, bars, duration, ...about } = JSON.parse(byId("data").textContent);
const KEY_ROW = chords.length ? 22 : 0, CHORD_ROW = 2 * KEY_ROW, BAR_ROW = 18, TOP = KEY_ROW + CHORD_ROW + BAR_ROW, LEFT = 30;
const scroller = byId("scroller"), roll = byId("roll"), overview = byId("overview"), tip = byId("tip");
const chordStarts = chords.map((chord) => chord.start);
const lowest = notes.pitch.reduce((a, b) => Math.min(a, b), 60) - 1;
const highest = notes.pitch.reduce((a, b) => Math.max(a, b), 60) + 1;
const longestNote = notes.start.reduce((most, start, note) => Math.max(most, notes.end[note] - start), 0);
const keys = [];
for (const chord of chords) {
  if (keys.at(-1)?.key === chord.key) keys.at(-1).end = chord.end;
  else keys.push({ key: chord.key, start: chord.start, end: chord.end });
}
// Each chord of the lead sheet, once for every time that it is played.
const written = [...document.querySelectorAll("#sheet button")];
const timesOf = (button) => button.dataset.at.split(" ").map(Number);
const played = written.flatMap((button) => timesOf(button).map((start) => ({ start, button }))).sort((a, b) => a.start - b.start);
const playedStarts = played.map(({ start }) => start);
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
let scale = 0, cursor = 0, player = null, colours, pointer = null;
// What the tip describes while no mouse points at a chord: { chord, button }, with the button if it is on the sheet.
let chosen = null;
let described = null, named, lit = [];

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const names = [...FUNCTIONS, "paper", "ink", "quiet", "line", "alarm", "home", "away", "outside"];
  colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

function countUpTo(sorted, time) {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= time) low = middle + 1; else high = middle;
  }
  return low;
}

function chordAt(time) {
  const chord = chords[countUpTo(chordStarts, time) - 1];
  return chord && time < chord.end ? chord : null;
}

const clock = (time) => `${Math.floor(time / 60000)}:${String(Math.floor(time / 1000) % 60).padStart(2, "0")}`;
const xOf = (time) => LEFT + time * scale - scroller.scrollLeft;
const inView = (time) => xOf(time) >= LEFT - 1 && xOf(time) <= scroller.clientWidth - 1;
const percent = (share) => `${Math.round(100 * share)}%`;
const timeOf = (x) => (x - LEFT + scroller.scrollLeft) / scale;

function painter(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return {
    box(colour, x, y, w, h) { context.fillStyle = colour; context.fillRect(x, y, w, h); },
    // Text is squeezed a little to fit its room, and left out if that is not enough.
    text(words, x, y, room, font, colour = colours.ink) {
      context.font = `${font} system-ui, sans-serif`;
      context.fillStyle = colour;
      const fits = context.measureText(words).width * 0.75 < room;
      if (fits) context.fillText(words, x, y, room);
      return fits;
    },
  };
}

function drawKeys(paint, place, width, height) {
  keys.forEach(({ key, start, end }) => {
    const left = Math.max(place(start), 0), right = Math.min(place(end), width);
    if (right <= left) return;
    paint.box(key === about.key ? colours.home : colours.away, left, 0, right - left - 1, height);
    const short = key.replace(" major", "").replace(" minor", "m").replace(/( ...).*/, "$1");
    [key, short].some((name) => paint.text(name, left + 3, height - 6, right - left - 6, "600 12px", "#fff"));
  });
}

function drawRoll() {
  const width = scroller.clientWidth, height = Math.max(240, Math.min(innerHeight * 0.42, 420, TOP + 12 * (highest - lowest + 1)));
  Object.assign(roll.style, { width: `${width}px`, height: `${height}px` });
  const paint = painter(roll, width, height), from = timeOf(0), to = timeOf(width);
  const row = (height - TOP) / (highest - lowest + 1), yOf = (pitch) => TOP + (highest - pitch) * row;

  for (let index = Math.max(countUpTo(chordStarts, from) - 1, 0); chords[index]?.start < to; index++) {
    const chord = chords[index], colour = colours[chord.function];
    const left = Math.max(xOf(chord.start), 0), room = xOf(chord.end) - left;
    const isPlaying = chord === chordAt(cursor), ink = isPlaying ? colours.paper : colours.ink;
    paint.box(colour + (isPlaying ? "" : chord.doubtful ? "22" : "48"), left, KEY_ROW + 1, room - 1, CHORD_ROW - 1);
    paint.box(colour + (isPlaying || chord === described ? "28" : "0e"), left, TOP, room, height);
    paint.text(chord.symbol, left + 3, KEY_ROW + 19, room - 6, chord.doubtful ? "italic 14px" : "600 14px", ink);
    paint.text(chord.roman, left + 3, KEY_ROW + 37, room - 6, "13px", ink);
  }
  drawKeys(paint, xOf, width, KEY_ROW);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(36 * bars.start.length / (duration * scale + 1))));
  for (let bar = Math.max(countUpTo(bars.start, from) - 1, 0); bars.start[bar] < Math.min(to, duration); bar++) {
    if ((bar + bars.first - 1) % every) continue;
    paint.box(colours.line, xOf(bars.start[bar]), TOP - BAR_ROW, 1, height);
    paint.text(String(bar + bars.first), xOf(bars.start[bar]) + 3, TOP - 5, 40, "11px", colours.quiet);
  }
  for (let note = countUpTo(notes.start, from - longestNote - 1); notes.start[note] < to; note++) {
    const start = notes.start[note], length = notes.end[note] - start, pitch = notes.pitch[note];
    const chord = chordAt(start + Math.min(length / 2, 80));
    const colour = chord?.classes.includes(pitch % 12) ? colours[chord.function] : chords.length ? colours.outside : colours.tonic;
    paint.box(colour, xOf(start), yOf(pitch), Math.max(length * scale - 1, 1), Math.max(row - 1, 1.5));
  }
  paint.box(`${colours.paper}d8`, 0, TOP, LEFT - 2, height);
  for (let pitch = Math.ceil(lowest / 12) * 12; pitch <= highest; pitch += 12) {
    paint.box(`${colours.ink}14`, 0, yOf(pitch) + row, width, 1);
    paint.text(`C${pitch / 12 - 1}`, 4, yOf(pitch) + row - 2, LEFT, "11px", colours.quiet);
  }
  paint.box(colours.alarm, xOf(cursor) - 1, KEY_ROW, 2, height);
}

function drawOverview() {
  const width = overview.clientWidth, height = overview.clientHeight, place = (time) => time / duration * width;
  const paint = painter(overview, width, height);
  drawKeys(paint, place, width, 19);
  for (const chord of chords) paint.box(colours[chord.function], place(chord.start), 20, place(chord.end - chord.start), height);
  paint.box(`${colours.paper}90`, 0, 19, place(timeOf(LEFT)), height);
  paint.box(`${colours.paper}90`, place(timeOf(scroller.clientWidth)), 19, width, height);
  paint.box(colours.alarm, place(cursor) - 1, 0, 2, height);
}

function draw() {
  byId("clock").textContent = `${clock(cursor)} / ${clock(duration)}`;
  showPlaying();
  showTip();
  drawRoll();
  if (chords.length) drawOverview();
}

function showPlaying() {
  const chord = chordAt(cursor);
  const current = [
    chord && played[countUpTo(playedStarts, cursor) - 1]?.button,
    keys.findLast(({ start }) => start <= cursor)?.button,
  ].filter(Boolean);
  for (const element of lit) if (!current.includes(element)) element.removeAttribute("aria-current");
  for (const element of current) element.setAttribute("aria-current", "true");
  // The sheet scrolls with the music only for a reader who is following it.
  const onScreen = (element) => { const { top, bottom } = element.getBoundingClientRect(); return top > 0 && bottom < innerHeight; };
  const isReading = player && lit[0] && current[0] && lit[0] !== current[0] && roll.getBoundingClientRect().top < 0;
  if (isReading && onScreen(lit[0])) current[0].scrollIntoView({ block: "nearest" });
  lit = current;
  if (chord === named) return;
  named = chord;
  byId("now").replaceChildren();
  if (chord) append("now", "b", chord.symbol).after(` ${chord.roman} in ${chord.key}`);
}

// The chord that the mouse is over now, which a scroll changes as much as a move does.
function underPointer() {
  const element = pointer && document.elementFromPoint(pointer.x, pointer.y), button = element?.closest("#sheet button");
  if (button) return { chord: chordAt(timeFor(button)), button };
  return element === roll ? { chord: chordAt(timeOf(pointer.x - roll.getBoundingClientRect().left)), x: pointer.x } : null;
}

function timeFor(button) {
  return button === lit[0] ? playedStarts[countUpTo(playedStarts, cursor) - 1] : timesOf(button)[0];
}

function showTip() {
  const { chord, button, x } = underPointer() ?? chosen ?? {};
  const box = (button ?? roll).getBoundingClientRect();
  const isHidden = !chord || box.bottom < 50 || box.top > innerHeight || (!button && (xOf(chord.end) < 0 || xOf(chord.start) > box.width));
  described = isHidden ? null : chord;
  tip.hidden = isHidden;
  if (isHidden) return;
  const text = [
    `${chord.symbol}   ${chord.roman} in ${chord.key}${button && about.isTransposed ? ", as the file sounds" : ""}`,
    `tones ${chord.tones.join(" ")}, bass ${chord.bass}`,
    `bar ${chord.bar}, beat ${chord.beat}; confidence ${percent(chord.confidence)}`,
    chord.alternatives.length && `or ${chord.alternatives.map(([symbol, share]) => `${symbol} (${percent(share)})`).join(", ")}`,
  ].filter(Boolean).join("\n");
  if (tip.textContent !== text) tip.textContent = text;
  const left = x ?? box.left + (button ? 0 : Math.max(xOf(chord.start), 0)), below = button ? box.bottom + 4 : Math.max(box.top + TOP, 56);
  tip.style.left = `${Math.max(Math.min(left, document.documentElement.clientWidth - tip.offsetWidth - 8), 8)}px`;
  tip.style.top = `${below + tip.offsetHeight > innerHeight ? box.top - tip.offsetHeight - 4 : below}px`;
}

function zoomRange() {
  const whole = (scroller.clientWidth - LEFT - 2) / Math.max(duration, 1);
  return [whole, Math.min(Math.max(0.6, 2 * whole), WIDEST_TRACK / Math.max(duration, 1))];
}

function zoom() {
  const [least, most] = zoomRange(), anchor = !scale ? 0 : inView(cursor) ? cursor : timeOf(scroller.clientWidth / 2);
  const x = scale ? xOf(anchor) : LEFT;
  scale = least * (most / least) ** byId("zoom").valueAsNumber;
  byId("track").style.width = `${LEFT + duration * scale}px`;
  scroller.scrollLeft = LEFT + anchor * scale - Math.min(x, scroller.clientWidth - 4);
  draw();
}

function sound({ audio, output }, pitch, begins, lasts) {
  const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const volume = new GainNode(audio, { gain: 0 });
  volume.gain.setTargetAtTime(0.09, begins, 0.004);
  volume.gain.setTargetAtTime(0.03, begins + 0.02, 0.4);
  volume.gain.setTargetAtTime(0, begins + Math.max(lasts, 0.03), 0.03);
  tone.connect(volume).connect(output);
  tone.start(begins);
  tone.stop(begins + lasts + 0.25);
}

function advance() {
  const wasInView = inView(cursor);
  cursor = Math.min(player.from + player.audio.currentTime * 1000, duration);
  for (let count = 0; notes.start[player.next] < cursor + LOOK_AHEAD; player.next++) {
    const start = Math.max(notes.start[player.next], cursor), lasts = notes.end[player.next] - start;
    if (lasts > 0 && count++ < MOST_NOTES_AT_ONCE) sound(player, notes.pitch[player.next], (start - player.from) / 1000, lasts / 1000);
  }
  // Only the cursor's own move turns the page, so a reader who has scrolled away is left there.
  if (wasInView) reveal();
  if (cursor >= duration) togglePlay();
  draw();
}

function reveal() {
  if (!inView(cursor)) scroller.scrollLeft = cursor * scale - 20;
}

function togglePlay() {
  if (player) {
    clearInterval(player.timer);
    player.audio.close();
    player = null;
  } else {
    const audio = new AudioContext(), output = new DynamicsCompressorNode(audio), from = cursor < duration ? cursor : 0;
    output.connect(audio.destination);
    cursor = from;
    reveal();
    player = { audio, output, from, next: countUpTo(notes.start, from - longestNote - 1), timer: setInterval(advance, 30) };
  }
  byId("play").textContent = player ? "Pause" : "Play";
}

function seek(time) {
  const wasPlaying = player !== null;
  if (wasPlaying) togglePlay();
  cursor = Math.max(0, Math.min(time, duration));
  reveal();
  if (wasPlaying) togglePlay();
  draw();
}

function choose(time, button) {
  chosen = { chord: chordAt(time), button };
  seek(time);
}

function step(event) {
  const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
  if (!move || event.altKey || event.ctrlKey || event.metaKey || !chords.length) return;
  const within = (index, list) => list[Math.max(0, Math.min(index, list.length - 1))];
  const onSheet = written.indexOf(event.target);
  if (onSheet < 0 && event.target !== scroller && (event.target !== document.body || !Number.isFinite(move))) return;
  event.preventDefault();
  pointer = null;
  if (onSheet < 0) choose(within(countUpTo(chordStarts, cursor) - 1 + move, chordStarts));
  else within(onSheet + move, written).focus();
}

function append(parent, tag, textContent) {
  return byId(parent).appendChild(Object.assign(document.createElement(tag), { textContent }));
}

const facts = [about.key, chords.length && `${chords.length} chords`, `${notes.start.length} pitched notes`, clock(duration)];
byId("facts").textContent = facts.filter(Boolean).join(" \u00b7 ");
for (const warning of about.warnings) append("warnings", "li", `Warning: ${warning}`);
for (const name of FUNCTIONS) append("legend", "span", name).style.borderColor = `var(--${name})`;
for (const id of ["overview", "legend", "help", "print"]) byId(id).hidden = !chords.length;
byId("transport").hidden = byId("view").hidden = !notes.start.length;
byId("keys").hidden = keys.length < 2;
for (const key of keys) {
  key.button = append("keys", "button", `${clock(key.start)} ${key.key}`);
  key.button.onclick = () => seek(key.start);
}
if (notes.start.length) start();

function start() {
  // Open at the zoom where the shorter chords still have room for their names.
  const lengths = chords.map((chord) => chord.end - chord.start).sort((a, b) => a - b);
  const [least, most] = zoomRange();
  byId("zoom").value = Math.log(40 / (lengths[lengths.length >> 2] || 1000) / least) / Math.log(most / least);
  readColours();
  zoom();
  scroller.scrollLeft = notes.start[0] * scale - 20;
  cursor = Math.min(chordStarts[0] ?? Infinity, notes.start[0]);
  draw();

  byId("zoom").oninput = onresize = zoom;
  byId("play").onclick = togglePlay;
  byId("print").onclick = () => print();
  darkScheme.onchange = onafterprint = () => { readColours(); draw(); };
  scroller.onscroll = draw;
  onscroll = showTip;
  onpointermove = document.documentElement.onpointerleave = (event) => {
    if (event.pointerType !== "mouse") return;
    const before = described;
    pointer = event.type === "pointermove" ? { x: event.clientX, y: event.clientY } : null;
    chosen = null;
    showTip();
    if (described !== before) drawRoll();
  };
  onpointerdown = () => { chosen = null; showTip(); };
  roll.onclick = (event) => choose(timeOf(event.offsetX));
  scroller.onfocus = () => { if (scroller.matches(":focus-visible")) { chosen = { chord: chordAt(cursor) }; showTip(); } };
  overview.onclick = (event) => {
    const time = event.offsetX / overview.clientWidth * duration;
    scroller.scrollLeft = time * scale - scroller.clientWidth / 2;
    seek(time);
  };
  // The sheet is one stop for the Tab key, and the arrows move within it.
  let stop = written[0];
  for (const button of written) {
    button.tabIndex = button === stop ? 0 : -1;
    button.onclick = () => choose(timeFor(button), button);
    button.onfocus = () => {
      [stop.tabIndex, button.tabIndex, stop] = [-1, 0, button];
      chosen = { chord: chordAt(timeFor(button)), button };
      showTip();
    };
  }
  onkeydown = (event) => {
    if (event.key === "Escape" || event.key === "Tab") { chosen = pointer = null; showTip(); }
    if (event.code === "Space" && !event.target.matches("#transport button, #keys button")) { event.preventDefault(); togglePlay(); }
    step(event);
  };
}
