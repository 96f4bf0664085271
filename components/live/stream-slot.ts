/** A browser opens six HTTP/1.1 connections to a host. Streams take at most half, over all tabs. */
const SLOTS = [0, 1, 2].map((index) => `gatehouse-stream-${index}`);

export interface StreamSlot {
  /** Whether this tab may hold a stream. `onLost` is called if another tab takes that right. */
  acquire(onLost: () => void): Promise<boolean>;
  release(): void;
}

export function webLockSlot(): StreamSlot {
  let held: (() => void) | undefined;
  let queue = Promise.resolve(false);

  const take = (name: string, options: LockOptions, onLost: () => void) =>
    new Promise<boolean>((settle) => {
      navigator.locks
        .request(name, options, (lock) => {
          settle(lock !== null);
          return lock && new Promise<void>((release) => (held = release));
        })
        .catch(() => {
          settle(false);
          if (!held) return;
          held = undefined;
          onLost();
        });
    });

  // Once per focus: where several windows all claim focus, they must not rob each other in turn.
  let maySteal = true;
  addEventListener('focus', () => (maySteal = true));

  async function acquire(onLost: () => void) {
    // Web Locks need a secure context, so plain HTTP on a named host has none.
    if (!('locks' in navigator)) return false;
    if (held) return true;
    const steal = maySteal && document.hasFocus();
    maySteal = false;
    for (const name of SLOTS) if (await take(name, { ifAvailable: true }, onLost)) return true;
    return steal && take(SLOTS[Date.now() % SLOTS.length] ?? '', { steal }, onLost);
  }

  return {
    acquire: (onLost) => (queue = queue.then(() => acquire(onLost))),
    release() {
      queue = queue.then(() => {
        held?.();
        held = undefined;
        return false;
      });
    },
  };
}
