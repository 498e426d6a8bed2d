import type { AppsManifestCreateArguments } from "@slack/web-api";

type Manifest = AppsManifestCreateArguments["manifest"];

/** Each scope that the app asks for, and why. */
export const BOT_SCOPES = {
  "app_mentions:read": "Hear mentions",
  "assistant:write": "Show Slack's own agent status and Stop button",
  "channels:history": "Read replies in public channels",
  "channels:read": "Name channels, and tell public ones from private ones",
  "chat:write": "Answer",
  "files:read": "Read the files that people send",
  "files:write": "Send files and screenshots",
  "groups:history": "Read replies in private channels",
  "groups:read": "Name private channels, and see who is in them",
  "im:history": "Read direct messages",
  "mpim:history": "Read group messages that it was added to",
  "mpim:read": "Tell a group message from a channel",
  "reactions:write": "Acknowledge a message",
  "users:read": "Name people, and tell members from guests and bots",
  "users:read.email": "Link a person's accounts, and credit their commits",
} as const;

export interface ManifestOptions {
  /** The bot's name in Slack. */
  name: string;
  /** The hub's public address. Without one, the app uses Socket Mode. */
  publicUrl?: string;
}

export function slackManifest({ name, publicUrl }: ManifestOptions): Manifest {
  const description = "Works on your code in the background, and opens pull requests";
  const base = publicUrl?.replace(/\/+$/, "");
  const endpoint = base ? { request_url: `${base}/webhooks/slack` } : {};
  return {
    display_information: { name: name, description },
    features: {
      bot_user: { display_name: name, always_online: true },
      agent_view: { agent_description: description },
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    },
    oauth_config: {
      ...(base && { redirect_urls: [`${base}/auth/callback/slack`] }),
      scopes: { bot: Object.keys(BOT_SCOPES) as (keyof typeof BOT_SCOPES)[] },
    },
    settings: {
      socket_mode_enabled: !publicUrl,
      interactivity: { is_enabled: true, ...endpoint },
      event_subscriptions: {
        ...endpoint,
        bot_events: [
          "agent_session_stopped",
          "app_mention",
          "message.channels",
          "message.groups",
          "message.im",
          "message.mpim",
        ],
      },
    },
  };
}

/** Opens Slack's "Create an app" dialog with the manifest filled in. */
export function slackManifestUrl(options: ManifestOptions): string {
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(slackManifest(options)))}`;
}
