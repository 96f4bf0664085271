import type { Metadata } from 'next';
import { NodesScreen } from '@/components/nodes/nodes-screen';

export const metadata: Metadata = { title: 'Nodes' };

export default function NodesRoute() {
  return <NodesScreen />;
}
