/** The threshold in force and its exact counts. Every live part of a page listens to one such state. */

import { howMany } from "./format.js";

/** @import { Send } from "./chart.js" */
/** @import { Counts, EffectiveSizes } from "./rates.js" */

/**
 * @typedef {object} Stops See `core/curves.py`.
 * @property {number[]} threshold
 * @property {number[]} tp
 * @property {number[]} fp
 * @property {number[]} position
 * @property {number[] | null} scores
 * @property {boolean} isFloat32
 * @property {number | null} bestF1
 * @property {Record<string, number[]>} sizeRatio By rate. Empty where the cases are plain.
 */
/** @typedef {{negatives: number, positives: number, isWeighted: boolean, stops: Stops | null}} ThresholdTable */
/** @typedef {{threshold: number | null, tp: number, fp: number, sizeRatio: EffectiveSizes}} OperatingPoint */
/** @typedef {{tp: number, fp: number, sizeRatio?: EffectiveSizes}} Flagged The part of a point that gives its counts. */
/** @typedef {{tn: number, rn: number, fp: number, fn: number, rp: number, tp: number}} Outcomes */
/** @typedef {{element: Element, moved: () => void, settled?: () => void}} Listener */

const PAUSE_MS = 180;

/**
 * The first index whose value is at least `wanted`.
 * @param {number[]} ascending
 * @param {number} wanted
 */
export function firstAtLeast(ascending, wanted) {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {number[]} ascending @param {number} wanted */
export function nearest(ascending, wanted) {
  const above = Math.min(firstAtLeast(ascending, wanted), ascending.length - 1);
  return above > 0 && wanted - ascending[above - 1] < ascending[above] - wanted ? above - 1 : above;
}

export class ThresholdState {
  #table;
  /** @type {Listener[]} */
  #listeners = [];
  #timer = 0;
  #isUnsent = false;
  /** @type {ThresholdState | null} For the lower end of a review band, its upper end. */
  #upper = null;
  /** @type {ThresholdState | null} Where review begins, if there is a band. */
  low = null;
  /** Called when a band comes or goes. */
  onBand = () => {};
  /** True while a pointer holds the slider. */
  isHeld = false;
  /** True while the server counts a typed threshold. */
  isWaiting = false;

  /** @param {ThresholdTable} table @param {OperatingPoint} point @param {Send} [send] Absent in a report. */
  constructor(table, point, send) {
    this.#table = table;
    this.negatives = table.negatives;
    this.positives = table.positives;
    this.isWeighted = table.isWeighted;
    this.stops = table.stops;
    this.point = point;
    this.send = send;
  }

  get threshold() {
    return this.point.threshold;
  }

  /** @returns {Counts} */
  get counts() {
    return this.countsOf(this.point);
  }

  /** @param {Flagged} point */
  countsOf({ tp, fp, sizeRatio }) {
    return { tp, fp, fn: this.positives - tp, tn: this.negatives - fp, sizeRatio };
  }

  /**
   * `fn` and `tn` are cleared, `rp` and `rn` reviewed, `tp` and `fp` flagged.
   * @returns {Outcomes}
   */
  get outcomes() {
    return this.outcomesOf(this.point, this.low?.point);
  }

  /** @param {OperatingPoint} upper @param {OperatingPoint | null} [lower] @returns {Outcomes} */
  outcomesOf(upper, lower) {
    const [{ tp, fp }, kept] = [upper, this.countsOf(lower ?? upper)];
    return { tp, fp, rp: kept.tp - tp, rn: kept.fp - fp, fn: kept.fn, tn: kept.tn };
  }

  /**
   * A sample of the outcomes that the handles can give, from end to end.
   * @returns {Outcomes[]}
   */
  get someOutcomes() {
    const length = this.stops?.tp.length ?? 0;
    /** @param {number} most */
    const spread = (most) => {
      const count = Math.min(most, length);
      return Array.from({ length: count }, (_, at) => this.#stop(Math.floor((at * length) / count)));
    };
    const pairs = this.low
      ? spread(16).flatMap((upper, at, all) => all.slice(0, at).map((lower) => [upper, lower]))
      : spread(120).map((each) => [each]);
    return [this.outcomes, ...pairs.map(([upper, lower]) => this.outcomesOf(upper, lower))];
  }

  /** Add or remove the review band. A new one takes in half of what is missed. */
  toggleBand() {
    const { threshold, tp } = this.stops;
    const wanted = (this.point.tp + this.positives) / 2;
    const index = tp.findLastIndex((caught, at) => caught >= wanted && threshold[at] < this.threshold);
    this.adoptBand(this.low ? null : this.#stop(Math.max(index, 0)));
  }

  /** @param {OperatingPoint | null} point */
  adoptBand(point) {
    const isNew = !point || !this.low;
    if (isNew) {
      this.#setBand(point);
      this.onBand();
    }
    if (point) this.low.adopt(point);
    else this.send?.("clear-below", null);
  }

  /** @param {OperatingPoint | null} point The server's. @returns {boolean} Whether a band came or went. */
  receiveBand(point) {
    const cameOrWent = Boolean(point) !== Boolean(this.low);
    if (cameOrWent) this.#setBand(point);
    else if (point) this.low?.receive(point);
    return cameOrWent;
  }

  /** @param {number} cases @param {string} [hedge] */
  howMany(cases, hedge) {
    return howMany(cases, this.isWeighted, hedge);
  }

  /** The stop with the present counts, or else the next one up. */
  get index() {
    const above = Math.min(firstAtLeast(this.stops.threshold, this.threshold), this.stops.tp.length - 1);
    return above > 0 && !this.#isAt(above) && this.#isAt(above - 1) ? above - 1 : above;
  }

  /**
   * Call `moved` now and on every change, and `settled` once changes pause, while `element` is shown.
   * @param {Element} element @param {() => void} moved @param {() => void} [settled]
   */
  watch(element, moved, settled) {
    this.#everyListener.push({ element, moved, settled });
    moved();
  }

  /** Forget the listeners of parts that have left the page. */
  prune() {
    this.#listeners = this.#listeners.filter(({ element }) => element.isConnected);
  }

  /** @param {number} index @param {number} [threshold] One that gives the same counts as the stop. */
  moveTo(index, threshold = this.stops.threshold[index]) {
    this.#isUnsent = true;
    this.#set({ ...this.#stop(index), threshold });
  }

  /**
   * Move to a threshold whose counts came from the server.
   * @param {OperatingPoint} point
   */
  adopt(point) {
    this.#isUnsent = true;
    this.#set(point);
    this.commit();
  }

  /**
   * Go to the next stop whose counts differ.
   * @param {number} direction 1 or -1.
   */
  step(direction) {
    const last = this.stops.tp.length - 1;
    let index = this.index;
    if (direction < 0 && !this.#isAt(index)) index = Math.max(index - 1, 0);
    while (this.#isAt(index) && index !== (direction > 0 ? last : 0)) index += direction;
    this.moveTo(index);
  }

  /** @param {number} threshold @returns {boolean} False if the nearest stop had to stand in. */
  choose(threshold) {
    threshold = Math.min(threshold, this.#upper?.threshold ?? Infinity);
    const index = this.#stopFor(threshold);
    if (index != null) this.moveTo(index, threshold);
    else if (!this.send) this.moveTo(nearest(this.stops.threshold, threshold));
    else {
      this.isWaiting = true;
      this.#isUnsent = false;
      for (const { moved } of this.#everyListener) moved();
      this.#tell(threshold);
    }
    this.commit();
    return index != null || Boolean(this.send);
  }

  /** Tell the server now. */
  commit() {
    if (this.#isUnsent) this.#tell(this.threshold);
    this.#isUnsent = false;
    this.low?.commit();
  }

  /**
   * Take the server's threshold, unless the user has moved on since.
   * @param {OperatingPoint} point
   */
  receive(point) {
    const isSame = point.threshold === this.threshold && point.tp === this.point.tp && point.fp === this.point.fp;
    if (!this.isHeld && !this.#isUnsent && (this.isWaiting || !isSame)) this.#set(point);
  }

  /** @returns {Listener[]} */
  get #everyListener() {
    return (this.#upper ?? this).#listeners;
  }

  /** @param {number | null} threshold */
  #tell(threshold) {
    // A band that has just been removed has nothing more to say.
    if (!this.#upper || this.#upper.low === this) this.send?.(this.#upper ? "clear-below" : "threshold", threshold);
  }

  /** @param {OperatingPoint | null} point */
  #setBand(point) {
    this.low = point && new ThresholdState(this.#table, point, this.send);
    if (this.low) this.low.#upper = this;
  }

  /** @param {number} index @returns {OperatingPoint} */
  #stop(index) {
    const { threshold, tp, fp, sizeRatio } = this.stops;
    const here = Object.fromEntries(Object.entries(sizeRatio).map(([rate, each]) => [rate, each[index]]));
    return { threshold: threshold[index], tp: tp[index], fp: fp[index], sizeRatio: here };
  }

  /** @param {number} index */
  #isAt(index) {
    return this.stops.tp[index] === this.point.tp && this.stops.fp[index] === this.point.fp;
  }

  /**
   * A stop that is certain to have this threshold's counts.
   * @param {number} threshold
   */
  #stopFor(threshold) {
    const { scores, isFloat32, threshold: known, tp, fp } = this.stops;
    if (scores) return firstAtLeast(scores, isFloat32 ? Math.fround(threshold) : threshold);
    const above = Math.min(firstAtLeast(known, threshold), known.length - 1);
    const isOutside = above === 0 || threshold >= known[above];
    return isOutside || (tp[above] === tp[above - 1] && fp[above] === fp[above - 1]) ? above : null;
  }

  /** @param {OperatingPoint} point */
  #set(point) {
    // The lower end stops at the upper one, and the upper one pushes it.
    this.point = this.#upper && point.threshold > this.#upper.threshold ? this.#upper.point : point;
    if (this.low && this.low.threshold > point.threshold) [this.low.point, this.low.#isUnsent] = [point, true];
    this.isWaiting = false;
    for (const { moved } of this.#everyListener) moved();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.isHeld) this.commit();
      for (const { settled } of this.#everyListener) settled?.();
    }, PAUSE_MS);
  }
}
