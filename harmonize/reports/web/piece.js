"use strict";
// Times are milliseconds. The canvas is only as wide as the window and is redrawn as it scrolls,
// because browsers refuse a canvas as wide as a long piece.
const COLOURS = { tonic: "#2f6fd0", predominant: "#1e9a6c", dominant: "#dd5a3a", applied: "#9a55c8", other: "#b58a1b" };
const KEY_ROW = 22, CHORD_ROW = 44, BAR_ROW = 18, TOP = KEY_ROW + CHORD_ROW + BAR_ROW, LEFT = 30;
const WIDEST_TRACK = 8e6, LOOK_AHEAD = 400, MOST_NOTES_AT_ONCE = 48;
const byId = (id) => document.getElementById(id);
const { chords, notes, bars, duration, ...about } = JSON.parse(byId("data").textContent);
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
let scale = 0, cursor = 0, hovered = null, player = null;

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
const timeOf = (x) => (x - LEFT + scroller.scrollLeft) / scale;

function painter(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return {
    box(colour, x, y, w, h) { context.fillStyle = colour; context.fillRect(x, y, w, h); },
    // Text is squeezed a little to fit its room, and left out if that is not enough.
    text(words, x, y, room, font, colour = "#1f2430") {
      context.font = `${font} system-ui, sans-serif`;
      context.fillStyle = colour;
      if (context.measureText(words).width * 0.65 < room) context.fillText(words, x, y, room);
    },
  };
}

function drawKeys(paint, place, width, height) {
  keys.forEach(({ key, start, end }, index) => {
    const left = Math.max(place(start), 0), right = Math.min(place(end), width);
    if (right <= left) return;
    paint.box(key === about.key ? "#39404f" : index % 2 ? "#727b8f" : "#5a6378", left, 0, right - left - 1, height);
    paint.text(key, left + 5, height - 6, right - left - 10, "600 12px", "#fff");
  });
}

function drawRoll() {
  const width = scroller.clientWidth, height = Math.max(360, Math.min(innerHeight - 290, TOP + 12 * (highest - lowest + 1)));
  Object.assign(roll.style, { width: `${width}px`, height: `${height}px` });
  const paint = painter(roll, width, height), from = timeOf(0), to = timeOf(width);
  const row = (height - TOP) / (highest - lowest + 1), yOf = (pitch) => TOP + (highest - pitch) * row;

  for (let index = Math.max(countUpTo(chordStarts, from) - 1, 0); chords[index]?.start < to; index++) {
    const chord = chords[index], colour = COLOURS[chord.function];
    const left = Math.max(xOf(chord.start), 0), room = xOf(chord.end) - left;
    paint.box(colour + (chord.doubtful ? "22" : "48"), left, KEY_ROW + 1, room - 1, CHORD_ROW - 1);
    paint.box(colour + (chord === hovered ? "28" : "0e"), left, TOP, room, height);
    paint.text(chord.symbol + (chord.doubtful ? "?" : ""), left + 3, KEY_ROW + 19, room - 6, chord.doubtful ? "italic 14px" : "600 14px");
    paint.text(chord.roman, left + 3, KEY_ROW + 37, room - 6, "13px");
  }
  drawKeys(paint, xOf, width, KEY_ROW);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(36 * bars.start.length / (duration * scale + 1))));
  for (let bar = Math.max(countUpTo(bars.start, from) - 1, 0); bars.start[bar] < Math.min(to, duration); bar++) {
    if ((bar + bars.first - 1) % every) continue;
    paint.box("#c9ced8", xOf(bars.start[bar]), TOP - BAR_ROW, 1, height);
    paint.text(String(bar + bars.first), xOf(bars.start[bar]) + 3, TOP - 5, 40, "11px", "#5c6473");
  }
  for (let note = countUpTo(notes.start, from - longestNote - 1); notes.start[note] < to; note++) {
    const start = notes.start[note], length = notes.end[note] - start, pitch = notes.pitch[note];
    const chord = chordAt(start + Math.min(length / 2, 80));
    const colour = chord?.classes.includes(pitch % 12) ? COLOURS[chord.function] : "#969daa";
    paint.box(colour, xOf(start), yOf(pitch), Math.max(length * scale - 1, 1), Math.max(row - 1, 1.5));
  }
  paint.box("#ffffffd8", 0, TOP, LEFT - 2, height);
  for (let pitch = Math.ceil(lowest / 12) * 12; pitch <= highest; pitch += 12) {
    paint.box("#1f243014", 0, yOf(pitch) + row, width, 1);
    paint.text(`C${pitch / 12 - 1}`, 4, yOf(pitch) + row - 2, LEFT, "11px", "#5c6473");
  }
  paint.box("#d0202f", xOf(cursor) - 1, KEY_ROW, 2, height);
}

function drawOverview() {
  const width = overview.clientWidth, height = overview.clientHeight, place = (time) => time / duration * width;
  const paint = painter(overview, width, height);
  drawKeys(paint, place, width, 19);
  for (const chord of chords) paint.box(COLOURS[chord.function], place(chord.start), 20, place(chord.end - chord.start), height);
  paint.box("#ffffff90", 0, 19, place(timeOf(LEFT)), height);
  paint.box("#ffffff90", place(timeOf(scroller.clientWidth)), 19, width, height);
  paint.box("#d0202f", place(cursor) - 1, 0, 2, height);
}

function draw() {
  byId("clock").textContent = `${clock(cursor)} / ${clock(duration)}`;
  drawRoll();
  drawOverview();
}

function zoomRange() {
  const whole = (scroller.clientWidth - LEFT - 2) / Math.max(duration, 1);
  return [whole, Math.min(Math.max(0.6, 2 * whole), WIDEST_TRACK / Math.max(duration, 1))];
}

function zoom() {
  const [least, most] = zoomRange(), leftmost = scale ? timeOf(LEFT) : 0;
  scale = least * (most / least) ** byId("zoom").valueAsNumber;
  byId("track").style.width = `${LEFT + duration * scale}px`;
  scroller.scrollLeft = leftmost * scale;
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
  cursor = Math.min(player.from + player.audio.currentTime * 1000, duration);
  for (let count = 0; notes.start[player.next] < cursor + LOOK_AHEAD; player.next++) {
    const start = Math.max(notes.start[player.next], cursor), lasts = notes.end[player.next] - start;
    if (lasts > 0 && count++ < MOST_NOTES_AT_ONCE) sound(player, notes.pitch[player.next], (start - player.from) / 1000, lasts / 1000);
  }
  if (xOf(cursor) > scroller.clientWidth - 40 || xOf(cursor) < 0) scroller.scrollLeft = cursor * scale - 20;
  if (cursor >= duration) togglePlay();
  draw();
}

function togglePlay() {
  if (player) {
    clearInterval(player.timer);
    player.audio.close();
    player = null;
  } else {
    const audio = new AudioContext(), output = new DynamicsCompressorNode(audio), from = cursor < duration ? cursor : 0;
    output.connect(audio.destination);
    player = { audio, output, from, next: countUpTo(notes.start, from - longestNote - 1), timer: setInterval(advance, 30) };
  }
  byId("play").textContent = player ? "Pause" : "Play";
}

function seek(time) {
  const wasPlaying = player !== null;
  if (wasPlaying) togglePlay();
  cursor = Math.max(0, Math.min(time, duration));
  if (wasPlaying) togglePlay();
  draw();
}

function hover(event) {
  hovered = event.type === "pointerleave" ? null : chordAt(timeOf(event.offsetX));
  tip.hidden = !hovered;
  if (hovered) {
    tip.textContent = [
      `${hovered.symbol}   ${hovered.roman} in ${hovered.key}`,
      `tones ${hovered.tones.join(" ")}, bass ${hovered.bass}`,
      `bar ${hovered.bar}, beat ${hovered.beat}; confidence ${Math.round(100 * hovered.confidence)}%`,
    ].join("\n");
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  }
  drawRoll();
}

function append(parent, tag, textContent) {
  return byId(parent).appendChild(Object.assign(document.createElement(tag), { textContent }));
}

const facts = [about.key, chords.length && `${chords.length} chords`, `${notes.start.length} pitched notes`, clock(duration)];
byId("facts").textContent = facts.filter(Boolean).join(" \u00b7 ");
byId("authorship").textContent = about.authorship ? `Authorship: ${about.authorship}` : "";
for (const warning of about.warnings) append("warnings", "li", `Warning: ${warning}`);
for (const [name, colour] of Object.entries(COLOURS)) append("legend", "span", name).style.borderColor = colour;

// Open at the zoom where the shorter chords still have room for their names.
const lengths = chords.map((chord) => chord.end - chord.start).sort((a, b) => a - b);
const [least, most] = zoomRange();
byId("zoom").value = Math.log(40 / (lengths[lengths.length >> 2] || 1000) / least) / Math.log(most / least);
zoom();

byId("zoom").oninput = onresize = zoom;
byId("play").onclick = togglePlay;
scroller.onscroll = draw;
roll.onpointermove = roll.onpointerleave = hover;
roll.onclick = (event) => seek(timeOf(event.offsetX));
overview.onclick = (event) => {
  const time = event.offsetX / overview.clientWidth * duration;
  scroller.scrollLeft = time * scale - scroller.clientWidth / 2;
  seek(time);
};
onkeydown = (event) => {
  if (event.code === "Space" && event.target !== byId("play")) { event.preventDefault(); togglePlay(); }
};
