import type { Reporter } from '@slotflow/runner';
import type { DeviceChoice } from '@slotflow/tensor';

/** Loads TensorFlow, and reports which device it computes on. */
export async function startRuntime({
  device,
  reporter,
}: {
  device: DeviceChoice | undefined;
  reporter: Reporter;
}): Promise<{ device: string; tensorflow: string }> {
  const { loadRuntime } = await import('@slotflow/tensor');
  const runtime = await loadRuntime({ device, onNote: reporter.status });
  reporter.note(
    `Device: ${runtime.device.toUpperCase()}, with native TensorFlow ${runtime.version}.`,
  );
  return { device: runtime.device, tensorflow: runtime.version };
}
