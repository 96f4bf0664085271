import type { Metadata } from 'next';
import { OwnersScreen } from '@/components/owners/owners-screen';

export const metadata: Metadata = { title: 'Owners' };

export default function OwnersRoute() {
  return <OwnersScreen />;
}
