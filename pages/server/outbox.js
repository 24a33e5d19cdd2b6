/** Carries the components' events to Python. It is on every page, so that a change of page loses none. */

/**
 * @typedef {object} Outbox
 * @property {number} sent
 * @property {{number: number, component: string, name: string, value: unknown}[]} waiting
 * @property {number} timer
 * @property {(patience?: number) => void} [flush]
 * @property {(component: string, name: string, value: unknown) => void} [send]
 * @property {(handled: number) => void} [acknowledge]
 */

const PATIENCE_MS = 2000;

/** @param {{setStateValue: (name: string, value: unknown) => void}} component */
export default function ({ setStateValue }) {
  window.cutlineOutbox ??= { sent: 0, waiting: [], timer: 0 };
  const outbox = window.cutlineOutbox;

  /** An event sent while the connection is down is lost, so it is repeated until the server has it. */
  outbox.flush = (patience = PATIENCE_MS) => {
    clearTimeout(outbox.timer);
    if (outbox.waiting.length === 0) return;
    const events = outbox.waiting.map((event) => ({ ...event, at: Date.now() }));
    setStateValue("events", events);
    outbox.timer = setTimeout(() => outbox.flush(), patience);
  };
  outbox.send = (component, name, value) => {
    outbox.waiting.push({ number: ++outbox.sent, component, name, value });
    outbox.flush();
  };
  outbox.acknowledge = (handled) => {
    outbox.waiting = outbox.waiting.filter(({ number }) => number > handled);
  };
}
