import type { Metadata } from 'next';
import { GatesScreen } from '@/components/gates/gates-screen';

export const metadata: Metadata = { title: 'Gates' };

export default function GatesRoute() {
  return <GatesScreen />;
}
