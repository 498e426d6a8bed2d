import {
  BookText,
  ChartColumn,
  CircleUser,
  Inbox,
  type LucideIcon,
  Plug,
  ScrollText,
  SlidersHorizontal,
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

export const PROJECT_PAGES = {
  general: "General",
  environment: "Dev environment",
  variables: "Variables",
  snapshots: "Snapshots",
  packages: "Packages and caches",
  automations: "Automations",
  mcp: "MCP servers",
};

export const projectPath = (key: string, page = "general"): string => `/projects/${key}/${page}`;
