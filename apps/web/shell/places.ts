import {
  Blocks,
  BookText,
  CalendarClock,
  Camera,
  ChartColumn,
  CircleUser,
  Folder,
  Inbox,
  KeyRound,
  type LucideIcon,
  Package,
  Plug,
  ScrollText,
  SlidersHorizontal,
  SquareTerminal,
  Users,
  Zap,
} from "lucide-react";

interface Place {
  title: string;
  icon: LucideIcon;
  group: string;
  isForAdmins?: boolean;
}

const settingsPages = {
  preferences: { title: "Preferences", icon: SlidersHorizontal, group: "You" },
  account: { title: "Account", icon: CircleUser, group: "You" },
  reactions: { title: "Reactions", icon: Zap, group: "Agent" },
  instructions: { title: "Instructions and skills", icon: BookText, group: "Agent" },
  connect: { title: "Connect", icon: Plug, group: "Organization", isForAdmins: true },
  members: { title: "Members", icon: Users, group: "Organization" },
  usage: { title: "Usage", icon: ChartColumn, group: "Organization" },
  deliveries: { title: "Deliveries", icon: Inbox, group: "Organization" },
  audit: { title: "Audit log", icon: ScrollText, group: "Organization", isForAdmins: true },
};

export const SETTINGS_PAGES: Record<keyof typeof settingsPages, Place> = settingsPages;

export const settingsPagesFor = (isAdmin: boolean): [name: string, Place][] =>
  Object.entries(SETTINGS_PAGES).filter(([, { isForAdmins }]) => isAdmin || !isForAdmins);

export const PROJECT_PAGES = {
  general: { title: "General", icon: Folder },
  environment: { title: "Dev environment", icon: SquareTerminal },
  variables: { title: "Variables", icon: KeyRound },
  snapshots: { title: "Snapshots", icon: Camera },
  packages: { title: "Packages and caches", icon: Package },
  automations: { title: "Automations", icon: CalendarClock },
  mcp: { title: "MCP servers", icon: Blocks },
};

export const projectPath = (key: string, page = "general"): string => `/projects/${key}/${page}`;
export const threadPath = (code: string): string => `/threads/${code}`;
export const SETTINGS_PATH = /^\/(settings|projects)\//;
