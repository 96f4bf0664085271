import pLimit from 'p-limit';
import type { JobEvents } from '@/model/api/detail';
import type { Subject } from '@/model/join/subject';
import { AUDIT_ACTION } from '@/model/names';
import { at, integer, record, text, type Json } from '@/model/objects/fields';
import { eventTime } from '@/model/objects/event';
import { EVENTS, resourcePath } from '@/model/resources';
import { isoOrNull } from '@/model/wording';
import type { KubeClient } from '../kube/client';
import { listEach } from '../kube/list';

const MAX_EVENTS = 300;
/** The API server scans the namespace for each selector, so past this many objects one scan for all is cheaper. */
const MAX_SELECTORS = 4;

export async function eventsOf(
  subject: Subject,
  client: KubeClient,
  signal: AbortSignal,
): Promise<JobEvents> {
  const uids = new Set([
    subject.uid,
    ...[...subject.jobs, ...subject.workloads, ...subject.pods].map(({ uid }) => uid),
  ]);
  const selectors =
    uids.size <= MAX_SELECTORS ? [...uids].map((uid) => `involvedObject.uid=${uid}`) : [undefined];
  const found: Json[] = [];
  await pLimit(MAX_SELECTORS).map(selectors, (fieldSelector) =>
    listEach<Json>(
      client,
      resourcePath(EVENTS, subject.namespace),
      { query: { fieldSelector }, signal },
      (event) => {
        if (uids.has(text(record(event.involvedObject).uid) ?? '')) found.push(event);
      },
    ),
  );
  const isAudit = (event: Json) => at(event, 'metadata', 'annotations', AUDIT_ACTION) !== undefined;
  const shown = found
    .sort((a, b) => (eventTime(b) ?? 0) - (eventTime(a) ?? 0))
    .filter((event, index) => index < MAX_EVENTS || isAudit(event));
  return {
    events: shown.map((event) => ({
      uid: text(record(event.metadata).uid) ?? '',
      type: text(event.type) ?? 'Normal',
      reason: text(event.reason) ?? '',
      message: text(event.message) ?? '',
      object: {
        kind: text(record(event.involvedObject).kind) ?? '',
        name: text(record(event.involvedObject).name) ?? '',
      },
      source: text(event.reportingComponent) ?? text(record(event.source).component) ?? '',
      count: integer(record(event.series).count ?? event.count) || 1,
      at: isoOrNull(eventTime(event)),
      audit: isAudit(event),
    })),
  };
}
