// Draws a slice with its links' load. The busier a link, the darker and the thicker its arrow.
import {rem} from './dom.js';
import {PORTS} from './fleet.js';
import {COLOURS, mix} from './paint.js';

const IDLE = '#cdd4db';
export const FOLLOWED = '#b8347f';

const loadColour = share =>
  share < 0.5
    ? mix('#8fd0f5', COLOURS.blue, 2 * share)
    : mix(COLOURS.blue, '#08254d', 2 * share - 1);

function arrowhead(painter, [x, y], [dx, dy], size, colour) {
  painter.polygon(
    [
      x,
      y,
      x - size * (dx + 0.5 * dy),
      y - size * (dy - 0.5 * dx),
      x - size * (dx - 0.5 * dy),
      y - size * (dy + 0.5 * dx),
    ],
    colour,
  );
}

// Traffic keeps to the right, so that the two directions of a link lie side by side.
export function drawLoad(painter, [from, to], share, radius) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const width = Math.max(0.8, Math.min(radius, 18) * (0.1 + 0.17 * share));
  const aside = Math.min(radius, 18) * 0.36;
  const at = along => [from[0] + along * dx - aside * dy, from[1] + along * dy + aside * dx];
  const tip = length - Math.min(radius + 1, length / 2.5);
  const head = Math.min(1.6 * width + 4, tip / 2);
  painter.line([...at(0), ...at(tip - 0.8 * head)], loadColour(share), width);
  arrowhead(painter, at(tip), [dx, dy], head, loadColour(share));
}

export function drawDamage(painter, [x, y], share, radius) {
  const reach = Math.min(8, Math.max(5, radius / 2));
  if (share > 0) {
    painter.wedge(x, y, reach, COLOURS.orange, COLOURS.ink);
  } else {
    painter.cross(x, y, reach, COLOURS.white, 7);
    painter.cross(x, y, reach, COLOURS.darkRed, 3.5);
  }
}

// A bow from sender to receiver, whatever the route. It leans toward `inside`, to stay in the
// picture.
export function drawMessage(painter, from, to, radius, inside) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const lean = (inside[0] - from[0]) * dy > (inside[1] - from[1]) * dx ? 0.3 : -0.3;
  const bend = [(from[0] + to[0]) / 2 + lean * dy, (from[1] + to[1]) / 2 - lean * dx];
  const length = Math.hypot(to[0] - bend[0], to[1] - bend[1]);
  const way = [(to[0] - bend[0]) / length, (to[1] - bend[1]) / length];
  const tip = [to[0] - radius * way[0], to[1] - radius * way[1]];
  const {context} = painter;
  Object.assign(context, {strokeStyle: FOLLOWED, lineWidth: 2});
  context.setLineDash([5, 4]);
  context.beginPath();
  context.moveTo(...from);
  context.quadraticCurveTo(...bend, ...tip);
  context.stroke();
  arrowhead(painter, tip, way, Math.min(11, length), FOLLOWED);
}

function drawChips(painter, {points, hubs, radius}, followed) {
  const {context} = painter;
  for (const [x, y] of hubs) {
    painter.polygon(
      [x - radius, y, x, y - radius, x + radius, y, x, y + radius],
      COLOURS.grey,
      COLOURS.ink,
    );
  }
  const size = radius * (points.length > 100 ? 0.85 : 1.05);
  context.font = painter.font.replace(/^[\d.]+px/, `${size}px`);
  points.forEach(([x, y], chip) => {
    const isFollowed = chip === followed;
    painter.circle(
      x,
      y,
      radius,
      isFollowed ? FOLLOWED : COLOURS.white,
      COLOURS.ink,
      Math.min(1.5, radius / 5),
    );
    if (size >= 8)
      painter.text(chip, x, y + 1, {
        align: 'center',
        colour: isFollowed ? COLOURS.white : COLOURS.ink,
      });
  });
}

export function drawTag(painter, [x, y], text) {
  const reach = 0.6 * rem();
  const corners = [-1, -1, 1, -1, 1, 1, -1, 1].map((side, i) => (i % 2 ? y : x) + side * reach);
  painter.polygon(corners, '#fdeccb', COLOURS.orange);
  painter.context.font = painter.font;
  painter.text(text, x, y + 1, {align: 'center', colour: COLOURS.ink});
}

// A tag lies beside the link that its message takes, near the sender.
function drawTags(painter, {points, radius, lines}, loads, tags) {
  for (const {from, to, text} of tags) {
    const joins = ({link, isInward}) =>
      isInward ? link.end === from && link.chip === to : link.chip === from && link.end === to;
    const load = loads.find(joins);
    if (!load) continue;
    const parts = lines.get(load.link);
    const [start, end] = [points[from], load.isInward ? parts[parts.length - 1][0] : parts[0][1]];
    const [dx, dy] = [end[0] - start[0], end[1] - start[1]];
    const aside = (0.3 * radius + 0.5 * rem()) / Math.hypot(dx, dy);
    const side = tags.some(it => it.from === to && it.to === from) ? 1.3 : -1;
    const along = parts.length > 1 ? 0.9 : 0.5;
    drawTag(
      painter,
      [start[0] + along * dx - side * aside * dy, start[1] + along * dy + side * aside * dx],
      text,
    );
  }
}

export function paintSlice(painter, layout, {loads, messages, followed, tags}) {
  const {radius, points, lines} = layout;
  painter.flush();
  for (const [link, parts] of lines) {
    for (const [from, to] of parts) {
      painter.line([...from, ...to], IDLE, Math.min(1.5, radius / 4));
      if (PORTS[link.port] === 'dcn')
        painter.circle(...to, radius / 4, COLOURS.muted, COLOURS.muted, 0.5);
    }
  }
  const longestS = loads.length > 0 && loads[0].busyS;
  for (const {link, isInward, busyS} of [...loads].reverse()) {
    for (const [from, to] of lines.get(link)) {
      drawLoad(
        painter,
        isInward ? [to, from] : [from, to],
        longestS > 0 ? busyS / longestS : 0,
        radius,
      );
    }
  }
  for (const {to} of messages)
    drawMessage(painter, points[followed], points[to], radius, layout.centre);
  drawChips(painter, layout, followed);
  drawTags(painter, layout, loads, tags);
  for (const [{share}, parts] of lines) {
    for (const [from, to] of share < 1 ? parts : []) {
      const along = parts.length > 1 && to !== parts[1][1] ? 0.8 : 0.5;
      drawDamage(
        painter,
        [0, 1].map(i => from[i] + along * (to[i] - from[i])),
        share,
        radius,
      );
    }
  }
}
