/** The Events that verdicts read, within bounded memory. They may arrive before the object that they are about. */
import { NO_ITEMS } from '../objects/fields';
import type { ObjectEvent } from '../objects/types';

/** Per object and reason. The earliest is kept besides, since it dates the trouble. */
const NEWEST_KEPT = 3;
/** An operator chooses its own reasons, so there is no end to them. */
const MAX_PER_OBJECT = 24;
export const MAX_EVENTS = 50_000;

const newestFirst = (a: ObjectEvent, b: ObjectEvent) => b.at - a.at || (a.uid < b.uid ? -1 : 1);

function trimmed(events: readonly ObjectEvent[], reason: string): ObjectEvent[] {
  const older = events.filter((event) => event.reason === reason).slice(NEWEST_KEPT);
  const [earliest] = older.toSorted((a, b) => a.firstAt - b.firstAt || newestFirst(b, a));
  return events.filter((event) => event === earliest || !older.includes(event)).slice(0, MAX_PER_OBJECT);
}

export class EventLog {
  size = 0;
  /** The object that was last reported on comes last. The lists are replaced, never changed. */
  private readonly byObject = new Map<string, readonly ObjectEvent[]>();

  /** `matters` says whether an object is part of a row. When the log is full, the others' Events go first. */
  constructor(
    private readonly matters: (uid: string) => boolean,
    private readonly onChange: (uid: string) => void,
    private readonly maxEvents = MAX_EVENTS,
  ) {}

  /** Newest first. Anyone can name any UID in an Event, so only those from the object's own namespace count. */
  about({ uid, namespace }: { uid: string; namespace: string }): readonly ObjectEvent[] {
    return this.byObject.get(`${namespace}/${uid}`) ?? NO_ITEMS;
  }

  *objects(): Iterable<ObjectEvent> {
    for (const events of this.byObject.values()) yield* events;
  }

  set(event: ObjectEvent): void {
    this.replace(event, trimmed([...this.others(event), event].sort(newestFirst), event.reason));
    if (this.size > this.maxEvents) this.makeRoom();
  }

  delete(event: ObjectEvent): void {
    this.replace(event, this.others(event));
  }

  private others({ about, namespace, uid }: ObjectEvent): ObjectEvent[] {
    return this.about({ uid: about, namespace }).filter((event) => event.uid !== uid);
  }

  private replace({ about, namespace }: ObjectEvent, events: readonly ObjectEvent[]): void {
    const key = `${namespace}/${about}`;
    this.size += events.length - (this.byObject.get(key)?.length ?? 0);
    this.byObject.delete(key);
    if (events.length > 0) this.byObject.set(key, events);
    this.onChange(about);
  }

  /** Frees a tenth, so that the sweep is rare. */
  private makeRoom(): void {
    for (const sparesRows of [true, false]) {
      for (const [first] of this.byObject.values()) {
        if (this.size <= this.maxEvents * 0.9) return;
        if (first && !(sparesRows && this.matters(first.about))) this.replace(first, NO_ITEMS);
      }
    }
  }
}
