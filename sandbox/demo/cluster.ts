import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { firstLine } from '@/model/errors';
import type { Running } from '../reconciler';
import { startSandbox, type Sandbox } from '../sandbox';
import { submit, vacancies } from './arrivals';
import { submitToFrameworks } from './frameworks';
import { NODES, loseSpotNode, startAutoscaler } from './nodes';
import { startBridge, startProvisioner } from './outsiders';
import { PLATFORM } from './platform';
import { ONE_OFFS, SCENARIOS } from './scenarios';

export interface DemoCluster {
  kubeconfig: string;
  stop(): Promise<void>;
}

const ARRIVAL_INTERVAL_MS = 3000;

function keepJobsArriving(sandbox: Sandbox): Running {
  const stopping = new AbortController();
  const { signal } = stopping;
  async function loop(): Promise<void> {
    while (!signal.aborted) {
      try {
        await sleep(ARRIVAL_INTERVAL_MS, undefined, { signal });
        const vacant = await vacancies(sandbox);
        const next = vacant.length > 0 && vacant[randomInt(vacant.length)];
        if (next) await submit(sandbox, next);
      } catch (error) {
        if (!signal.aborted) console.error(`The demo could not submit a job: ${firstLine(error)}`);
      }
    }
  }
  const done = loop();
  return {
    stop: () => {
      stopping.abort();
      return done;
    },
  };
}

/** A sandbox in which jobs of every state keep arriving and finishing. Throws SandboxError without a control plane. */
export async function startDemoCluster(): Promise<DemoCluster> {
  const sandbox = await startSandbox({
    nodes: NODES,
    waitForPodsReady: { timeoutSeconds: 900, backoffBaseSeconds: 60, backoffLimitCount: 3 },
  });
  const actors: Running[] = [];
  const stop = async () => {
    await Promise.all(actors.map((actor) => actor.stop()));
    await sandbox.stop();
  };
  try {
    await sandbox.create(PLATFORM, ONE_OFFS);
    actors.push(await startBridge(sandbox.clientAs('slurm-bridge')));
    actors.push(await startProvisioner(sandbox.clientAs('gpu-provisioner'), sandbox.kueueVersion));
    actors.push(await startAutoscaler(sandbox.clientAs('cluster-autoscaler')));
    for (const scenario of SCENARIOS.filter(({ late }) => !late)) {
      for (let made = 0; made < (scenario.count ?? 1); made++) await submit(sandbox, scenario);
    }
    await submitToFrameworks(sandbox);
    await loseSpotNode(sandbox.clientAs('node-controller'));
    actors.push(keepJobsArriving(sandbox));
  } catch (error) {
    await stop();
    throw error;
  }
  return { kubeconfig: sandbox.kubeconfig, stop };
}
