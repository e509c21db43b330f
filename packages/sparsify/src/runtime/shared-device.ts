import type { Device } from "./device";
import { addressableBytes } from "./heap";
import { ScriptDevice } from "./script-device";
import { WasmDevice } from "./wasm-device";

/** Gives the device that kernels run on outside an engine. */
export type DeviceSource = () => Device;

/**
 * One device for all the kernels that ask, made when first needed. It holds no tensor between runs, so it is
 * held weakly: its memory, which never shrinks, goes once the program pauses.
 */
export function sharedDevice(open: () => Device): DeviceSource {
  let reference: WeakRef<Device> | undefined;
  return () => {
    const device = reference?.deref() ?? open();
    if (reference?.deref() !== device) reference = new WeakRef(device);
    return device;
  };
}

export const scriptDevice: DeviceSource = () => new ScriptDevice();

export const wasmDevice: DeviceSource = /* @__PURE__ */ sharedDevice(
  () =>
    WasmDevice.open({ threads: 1, grain: 1, memoryLimit: addressableBytes, isShared: false }) ??
    new ScriptDevice(),
);
