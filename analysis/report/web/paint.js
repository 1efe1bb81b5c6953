// Canvases. Boxes are many, so they go straight into pixels; marks and text are drawn over them.
import {clamp, fill, html, printable, rem} from './dom.js';

export const COLOURS = {
  ink: '#17212b',
  muted: '#4d5966',
  grid: '#e3e7ec',
  slate: '#7b8794',
  grey: '#9aa5b1',
  white: '#ffffff',
  blue: '#0072b2',
  sky: '#56b4e9',
  green: '#009e73',
  yellow: '#f0e442',
  orange: '#e69f00',
  red: '#d55e00',
  darkRed: '#b30000',
  purple: '#cc79a7',
};

const channels = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));

export const mix = (from, to, share) =>
  `#${channels(from)
    .map((value, i) =>
      Math.round(value + (channels(to)[i] - value) * share)
        .toString(16)
        .padStart(2, '0'),
    )
    .join('')}`;

const pixelOf = colour => new Uint32Array(new Uint8Array([...channels(colour), 255]).buffer)[0];

// Where the second colour goes, in a tile of 8 by 8.
const PATTERNS = {
  rising: (x, y) => (x + y) % 8 < 3,
  falling: (x, y) => (x - y + 8) % 8 < 2,
  upright: x => x % 4 === 0,
  dots: (x, y) => x % 4 < 2 && y % 4 < 2,
};

// What a box is filled with.
export function brush(colour, pattern, second = COLOURS.white) {
  const tile =
    pattern &&
    Uint32Array.from({length: 64}, (_, i) =>
      pixelOf(PATTERNS[pattern](i % 8, i >> 3) ? second : colour),
    );
  return {colour, pixel: pixelOf(colour), tile};
}

// Coordinates are CSS pixels. Call `box` for all boxes, then `flush`, and then use `context`.
export class Painter {
  constructor(canvas, width, height) {
    this.ratio = Math.min(window.devicePixelRatio, Math.sqrt(16e6 / (width * height)));
    canvas.width = Math.max(1, Math.round(width * this.ratio));
    canvas.height = Math.max(1, Math.round(height * this.ratio));
    canvas.style.height = `${height}px`;
    this.context = canvas.getContext('2d');
    this.image = this.context.createImageData(canvas.width, canvas.height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.font = `${0.9 * rem()}px ${getComputedStyle(document.body).fontFamily}`;
  }

  // At least a pixel each way, so that nothing vanishes.
  box(left, top, right, bottom, {pixel, tile}) {
    const {
      ratio,
      pixels,
      image: {width, height},
    } = this;
    const x0 = clamp(Math.round(left * ratio), 0, width - 1);
    const y0 = clamp(Math.round(top * ratio), 0, height - 1);
    const x1 = clamp(Math.round(right * ratio), x0 + 1, width);
    const y1 = clamp(Math.round(bottom * ratio), y0 + 1, height);
    const isPatterned = tile && x1 - x0 > 2;
    for (let y = y0; y < y1; y++) {
      const row = ((y / ratio) & 7) * 8;
      for (let x = x0; x < x1; x++) {
        pixels[y * width + x] = isPatterned ? tile[row + ((x / ratio) & 7)] : pixel;
      }
    }
  }

  flush() {
    this.context.putImageData(this.image, 0, 0);
    this.context.scale(this.ratio, this.ratio);
    Object.assign(this.context, {font: this.font, textBaseline: 'middle', lineJoin: 'round'});
  }

  // Through the points [x, y, x, y, ...].
  line(points, colour, width, dash = []) {
    const {context} = this;
    Object.assign(context, {strokeStyle: colour, lineWidth: width});
    context.setLineDash(dash);
    context.beginPath();
    for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
    context.stroke();
    context.setLineDash([]);
  }

  cross(x, y, reach, colour, width) {
    this.line([x - reach, y - reach, x + reach, y + reach], colour, width);
    this.line([x - reach, y + reach, x + reach, y - reach], colour, width);
  }

  polygon(points, colour, edge) {
    this.line([...points, points[0], points[1]], edge || colour, edge ? 2 : 0.5);
    this.context.fillStyle = colour;
    this.context.fill();
  }

  wedge(x, y, reach, colour, edge) {
    this.polygon([x - reach, y - reach, x + reach, y - reach, x, y + reach], colour, edge);
  }

  // `inside` may be null, for a ring.
  circle(x, y, radius, inside, edge, width) {
    const {context} = this;
    Object.assign(context, {fillStyle: inside, strokeStyle: edge, lineWidth: width});
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    if (inside) context.fill();
    context.stroke();
  }

  fits(text, room) {
    return this.context.measureText(text).width <= room;
  }

  // Loses its middle if it is wider than `room`.
  text(text, x, y, {colour = COLOURS.muted, align = 'left', room = Infinity} = {}) {
    const letters = [...printable(text)];
    let shown = letters.join('');
    for (
      let keep = Math.min(letters.length, room / 4) >> 1;
      keep > 0 && !this.fits(shown, room);
      keep--
    ) {
      shown = `${letters.slice(0, keep).join('')}…${letters.slice(-keep).join('')}`;
    }
    Object.assign(this.context, {fillStyle: colour, textAlign: align});
    this.context.fillText(shown, x, y);
  }
}

// `style` is a brush, or draws a mark in a square of the given side.
export function swatch(style, aspect = 1) {
  const side = Math.round(1.1 * rem());
  const canvas = html('canvas', {class: 'swatch', style: `width:${side * aspect}px`});
  const painter = new Painter(canvas, side * aspect, side);
  if (style.colour) painter.box(0, 1, side * aspect, side - 1, style);
  painter.flush();
  if (!style.colour) style(painter, side);
  return canvas;
}

// Each entry is [style, meaning].
export const showLegend = (node, entries, aspect) =>
  fill(
    node,
    entries.map(([style, meaning]) => html('li', {}, swatch(style, aspect), meaning)),
  );
