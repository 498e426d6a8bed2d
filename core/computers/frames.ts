/** One step in the life of one shell, on its way between a worker and a computer. */
export interface Frame {
  type: "frame";
  shell: string;
  action: "open" | "data" | "close";
  /** Base64. */
  data?: string;
}

export const CONNECT_PATH = "/computers/connect";
export const HEARTBEAT_MS = 5000;

/** The signal channels that carry frames to a computer, and back. */
export const toComputer = (id: string): string => `to-computer:${id}`;
export const fromComputer = (id: string): string => `from-computer:${id}`;
