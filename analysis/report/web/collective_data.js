// Unpacks a collective, as page/collective_page.c packed it. Times are in seconds.
import {PORTS} from './fleet.js';
import {unpackAll} from './packed.js';

function readStep(input, ticksPerS) {
  let [bytes, start, channel] = [0, 0, 0];
  const messages = Array.from({length: input.next()}, () => {
    const [from, code] = [input.next(), input.next()];
    bytes += input.signed();
    start += input.next();
    return {
      from,
      to: code >> 1,
      isReduced: code % 2 === 1,
      bytes,
      start: start / ticksPerS,
      landed: (start + input.next()) / ticksPerS,
    };
  });
  bytes = 0;
  const channels = new Int32Array(input.next());
  const loads = new Float64Array(channels.length);
  for (let i = 0; i < channels.length; i++) {
    channels[i] = channel += input.next();
    loads[i] = bytes += input.signed();
  }
  return {
    messages,
    channels,
    loads,
    start: messages[0].start,
    landed: messages.reduce((last, message) => Math.max(last, message.landed), 0),
  };
}

export class Collective {
  constructor(data) {
    this.chips = data.about.chips;
    this.timeS = data.end / data.ticks_per_s;
    this.steps = unpackAll(data.steps, input => readStep(input, data.ticks_per_s));
    this.links = data.links.map(([number, end, bytesPerS, share]) => ({
      number,
      chip: Math.floor(number / PORTS.length),
      port: number % PORTS.length,
      end,
      bytesPerS,
      share,
    }));
  }

  // What each direction of each link carries in the steps from `first` up to `end`: the busiest
  // first.
  loadsIn(first, end) {
    const bytes = new Float64Array(2 * PORTS.length * this.chips).fill(-1);
    for (const {channels, loads} of this.steps.slice(first, end)) {
      channels.forEach((channel, i) => {
        bytes[channel] = Math.max(bytes[channel], 0) + loads[i];
      });
    }
    return this.links
      .flatMap(link =>
        [false, true].map(isInward => {
          const carried = bytes[2 * link.number + isInward];
          return {link, isInward, bytes: carried, busyS: carried / link.bytesPerS};
        }),
      )
      .filter(load => load.bytes >= 0)
      .sort((a, b) => b.busyS - a.busyS);
  }
}

// The two ends of a loaded link, in the order of its traffic.
export function showDirection({link, isInward}) {
  const ends = [link.chip, link.end < 0 ? PORTS[link.port] : link.end];
  return (isInward ? ends.reverse() : ends).join(' → ');
}
