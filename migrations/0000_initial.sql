CREATE TABLE "auth_accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	"user_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"account_id" text NOT NULL,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"access_token_expires_at" timestamp with time zone,
	"refresh_token_expires_at" timestamp with time zone,
	"scope" text,
	"password" text
);
--> statement-breakpoint
CREATE TABLE "auth_keys" (
	"name" text PRIMARY KEY NOT NULL,
	"sealed" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "auth_sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	"user_id" text NOT NULL,
	"token" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	CONSTRAINT "auth_sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "auth_users" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	"hub_user_id" uuid NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"email_verified" boolean NOT NULL,
	"image" text,
	CONSTRAINT "auth_users_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "auth_verifications" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "github_polls" (
	"key" text PRIMARY KEY NOT NULL,
	"due_at" timestamp with time zone,
	"attempts" integer DEFAULT 0 NOT NULL,
	"since" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "github_remarks" (
	"key" text PRIMARY KEY NOT NULL,
	"sealed_body" text NOT NULL,
	"is_delivered" boolean NOT NULL,
	"at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "linear_conversations" (
	"id" text PRIMARY KEY NOT NULL,
	"session_id" text,
	"awaits_start" boolean DEFAULT false NOT NULL,
	"has_commented" boolean DEFAULT false NOT NULL,
	"is_working" boolean DEFAULT false NOT NULL,
	"linked_urls" text[] DEFAULT '{}' NOT NULL,
	"handled_key" text
);
--> statement-breakpoint
CREATE TABLE "linear_grants" (
	"client_id" text PRIMARY KEY NOT NULL,
	"sealed_access_token" text NOT NULL,
	"sealed_refresh_token" text,
	"renew_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "linear_guidance" (
	"team_id" text PRIMARY KEY NOT NULL,
	"sealed_text" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "linear_installs" (
	"state" text PRIMARY KEY NOT NULL,
	"redirect_uri" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "linear_sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"root_comment_id" text,
	"conversation_id" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "slack_attempts" (
	"marker" uuid PRIMARY KEY NOT NULL,
	"sent_parts" integer DEFAULT 0 NOT NULL,
	"file_id" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "slack_live_messages" (
	"key" text PRIMARY KEY NOT NULL,
	"conversation" text NOT NULL,
	"thread_id" uuid,
	"item" jsonb NOT NULL,
	"ts" text,
	"posting_since" timestamp with time zone,
	"shown" text,
	"agent_status" text,
	"agent_status_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "slack_presence" (
	"is_only_row" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"heard_until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "link_secrets" (
	"hash" text PRIMARY KEY NOT NULL,
	"platform" text NOT NULL,
	"external_id" text NOT NULL,
	"account_name" text NOT NULL,
	"claimant_id" uuid,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "verified_addresses" (
	"platform" text NOT NULL,
	"external_id" text NOT NULL,
	"address" text NOT NULL,
	CONSTRAINT "verified_addresses_platform_external_id_pk" PRIMARY KEY("platform","external_id")
);
--> statement-breakpoint
CREATE TABLE "accounts" (
	"platform" text NOT NULL,
	"external_id" text NOT NULL,
	"user_id" uuid NOT NULL,
	"allowed" boolean,
	CONSTRAINT "accounts_platform_external_id_pk" PRIMARY KEY("platform","external_id")
);
--> statement-breakpoint
CREATE TABLE "api_tokens" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "api_tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "sign_in_links" (
	"hash" text PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"email" text,
	"role" text DEFAULT 'member' NOT NULL,
	"suspended" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "attachments" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"mime_type" text NOT NULL,
	"bytes" integer NOT NULL,
	"uploader_id" uuid,
	"thread_id" uuid,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audit_log" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "audit_log_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"actor_id" uuid NOT NULL,
	"actor_name" text NOT NULL,
	"action" text NOT NULL,
	"details" jsonb NOT NULL,
	"at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"machine_id" uuid NOT NULL,
	"repository" text NOT NULL,
	"object_key" text,
	"sealed_key" text,
	"fingerprint" text,
	"saved_at" timestamp with time zone,
	CONSTRAINT "checkpoints_machine_id_repository_pk" PRIMARY KEY("machine_id","repository")
);
--> statement-breakpoint
CREATE TABLE "computers" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"owner_id" uuid NOT NULL,
	"name" text NOT NULL,
	"folder" text NOT NULL,
	"records" text NOT NULL,
	"connected_until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "confirmations" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"thread_id" uuid NOT NULL,
	"tool" text NOT NULL,
	"input" json NOT NULL,
	"summary" text NOT NULL,
	"personal_to" uuid,
	"state" text DEFAULT 'pending' NOT NULL,
	"decided_by" uuid,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "stored_settings" (
	"name" text PRIMARY KEY NOT NULL,
	"sealed" text NOT NULL,
	"saved_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "setup_versions" (
	"project_id" uuid NOT NULL,
	"version" integer NOT NULL,
	"setup" json NOT NULL,
	"author_id" uuid NOT NULL,
	"thread_code" text,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "setup_versions_project_id_version_pk" PRIMARY KEY("project_id","version")
);
--> statement-breakpoint
CREATE TABLE "branches" (
	"thread_id" uuid NOT NULL,
	"repository" text NOT NULL,
	"name" text NOT NULL,
	"is_creator" boolean NOT NULL,
	"commits" text[] NOT NULL,
	CONSTRAINT "branches_thread_id_repository_name_pk" PRIMARY KEY("thread_id","repository","name")
);
--> statement-breakpoint
CREATE TABLE "first_pushes" (
	"thread_id" uuid NOT NULL,
	"repository" text NOT NULL,
	"name" text NOT NULL,
	"head" text NOT NULL,
	"commits" text[] NOT NULL,
	CONSTRAINT "first_pushes_thread_id_repository_name_head_pk" PRIMARY KEY("thread_id","repository","name","head")
);
--> statement-breakpoint
CREATE TABLE "pull_requests" (
	"key" text PRIMARY KEY NOT NULL,
	"repository" text NOT NULL,
	"number" integer NOT NULL,
	"thread_id" uuid NOT NULL,
	"url" text NOT NULL,
	"title" text NOT NULL,
	"head" text NOT NULL,
	"base" text NOT NULL,
	"state" text NOT NULL,
	"is_draft" boolean NOT NULL,
	"is_fork" boolean NOT NULL,
	"head_sha" text NOT NULL,
	"previous_sha" text,
	"head_since" timestamp with time zone NOT NULL,
	"has_conflict" boolean DEFAULT false NOT NULL,
	"reviewers" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"checks" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"checks_changed_at" timestamp with time zone NOT NULL,
	"is_checking" boolean NOT NULL,
	"is_inherited" boolean DEFAULT false NOT NULL,
	"told_failures" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"awaited_reruns" text[] DEFAULT '{}' NOT NULL,
	"is_green_told" boolean DEFAULT false NOT NULL,
	"is_conflict_told" boolean DEFAULT false NOT NULL,
	"red_rounds" integer DEFAULT 0 NOT NULL,
	"last_red_at" timestamp with time zone,
	"card" json,
	"look_at" timestamp with time zone,
	"recheck_at" timestamp with time zone,
	"held_until" timestamp with time zone,
	"looks" integer DEFAULT 0 NOT NULL,
	"unclear_looks" integer DEFAULT 0 NOT NULL,
	"base_rechecked_at" timestamp with time zone,
	"causes" bigint[] DEFAULT '{}' NOT NULL,
	"fault" text,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "hosts" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"seen_at" timestamp with time zone NOT NULL,
	"steady_since" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "placements" (
	"machine_id" uuid PRIMARY KEY NOT NULL,
	"host_id" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "image_builds" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "image_builds_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"project_id" uuid NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"fence" integer DEFAULT 0 NOT NULL,
	"available_at" timestamp with time zone,
	"log" text DEFAULT '' NOT NULL,
	"error" text,
	"layer" text,
	"created_at" timestamp with time zone NOT NULL,
	"finished_at" timestamp with time zone,
	"packages" text[] NOT NULL,
	"services" jsonb NOT NULL,
	"specs" text[] NOT NULL,
	"resolved" jsonb NOT NULL,
	"summary" text[] NOT NULL,
	"key" text NOT NULL,
	"variables" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"reason" text,
	"fault" text,
	"failures" integer DEFAULT 0 NOT NULL,
	"builder_version" integer
);
--> statement-breakpoint
CREATE TABLE "drive_files" (
	"drive" text NOT NULL,
	"path" text NOT NULL,
	"content" text NOT NULL,
	"saved_at" timestamp with time zone NOT NULL,
	CONSTRAINT "drive_files_drive_path_pk" PRIMARY KEY("drive","path")
);
--> statement-breakpoint
CREATE TABLE "layers" (
	"id" text PRIMARY KEY NOT NULL,
	"check_at" timestamp with time zone NOT NULL,
	"was_unused" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "machines" (
	"id" uuid PRIMARY KEY NOT NULL,
	"is_awake" boolean NOT NULL,
	"used_at" timestamp with time zone NOT NULL,
	"is_scratch" boolean DEFAULT false NOT NULL,
	"snapshot" text,
	"caches" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"cache_versions" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"image" jsonb,
	"turn" text
);
--> statement-breakpoint
CREATE TABLE "mcp_servers" (
	"project_id" uuid NOT NULL,
	"name" text NOT NULL,
	"command" text,
	"sealed_settings" text NOT NULL,
	"tools" json,
	CONSTRAINT "mcp_servers_project_id_name_pk" PRIMARY KEY("project_id","name")
);
--> statement-breakpoint
CREATE TABLE "outbox" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "outbox_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"platform" text NOT NULL,
	"lane" text NOT NULL,
	"state" text DEFAULT 'pending' NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"available_at" timestamp with time zone NOT NULL,
	"reason" text,
	"created_at" timestamp with time zone NOT NULL,
	"marker" uuid DEFAULT gen_random_uuid() NOT NULL,
	"destination" text NOT NULL,
	"thread_id" uuid,
	"item" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "project_routes" (
	"platform" text NOT NULL,
	"place" text NOT NULL,
	"project_id" uuid NOT NULL,
	CONSTRAINT "project_routes_platform_place_pk" PRIMARY KEY("platform","place")
);
--> statement-breakpoint
CREATE TABLE "projects" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"key" text NOT NULL,
	"name" text NOT NULL,
	"repositories" jsonb NOT NULL,
	"members" uuid[],
	"is_default" boolean DEFAULT false NOT NULL,
	"tool_cache_paths" text[] NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "projects_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "thread_numbers" (
	"project_id" uuid PRIMARY KEY NOT NULL,
	"latest" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "merge_grants" (
	"key" text PRIMARY KEY NOT NULL,
	"due_at" timestamp with time zone,
	"attempts" integer DEFAULT 0 NOT NULL,
	"pull_key" text NOT NULL,
	"repository" text NOT NULL,
	"number" integer NOT NULL,
	"head_sha" text,
	"base" text,
	"user_id" uuid NOT NULL,
	"thread_id" uuid,
	"reply_to" jsonb,
	"state" text DEFAULT 'new' NOT NULL,
	"granted_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "github_renames" (
	"former_name" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"repository_id" bigint
);
--> statement-breakpoint
CREATE TABLE "review_settings" (
	"repository" text PRIMARY KEY NOT NULL,
	"mode" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reviews" (
	"key" text PRIMARY KEY NOT NULL,
	"due_at" timestamp with time zone,
	"attempts" integer DEFAULT 0 NOT NULL,
	"pull_key" text NOT NULL,
	"repository" text NOT NULL,
	"number" integer NOT NULL,
	"head_sha" text NOT NULL,
	"since_sha" text,
	"thread_id" uuid NOT NULL,
	"state" text DEFAULT 'running' NOT NULL,
	"summary" text,
	"findings" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"ended_at" timestamp with time zone,
	CONSTRAINT "reviews_threadId_unique" UNIQUE("thread_id")
);
--> statement-breakpoint
CREATE TABLE "settings" (
	"user_id" uuid,
	"value" jsonb NOT NULL,
	CONSTRAINT "settings_user" UNIQUE NULLS NOT DISTINCT("user_id")
);
--> statement-breakpoint
CREATE TABLE "snapshot_builds" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "snapshot_builds_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"project_id" uuid NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"fence" integer DEFAULT 0 NOT NULL,
	"available_at" timestamp with time zone,
	"log" text DEFAULT '' NOT NULL,
	"error" text,
	"layer" text,
	"created_at" timestamp with time zone NOT NULL,
	"finished_at" timestamp with time zone,
	"size" text NOT NULL,
	"is_test" boolean NOT NULL,
	"input" jsonb,
	"timings" jsonb DEFAULT '{}'::jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "snapshot_settings" (
	"project_id" uuid PRIMARY KEY NOT NULL,
	"enabled" boolean NOT NULL,
	"repositories" text[] NOT NULL,
	"smaller_sizes" boolean NOT NULL,
	"check_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "entries" (
	"thread_id" uuid NOT NULL,
	"seq" integer NOT NULL,
	"type" text NOT NULL,
	"body" json NOT NULL,
	"at" timestamp with time zone NOT NULL,
	CONSTRAINT "entries_thread_id_seq_pk" PRIMARY KEY("thread_id","seq")
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "messages_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"thread_id" uuid NOT NULL,
	"key" text NOT NULL,
	"mode" text NOT NULL,
	"source" text NOT NULL,
	"user_id" uuid,
	"author_name" text,
	"text" text NOT NULL,
	"reply_to" jsonb,
	"listeners" jsonb,
	"held_context" jsonb,
	"sent_at_micros" bigint NOT NULL,
	"is_instruction" boolean DEFAULT false NOT NULL,
	"attachments" jsonb,
	"replaces_seq" integer,
	"state" text DEFAULT 'unread' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "thread_words" (
	"thread_id" uuid PRIMARY KEY NOT NULL,
	"seq" integer NOT NULL,
	"words" text[] NOT NULL,
	"shelves" text[] NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threads" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "threads_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"code" text NOT NULL,
	"project_id" uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"title" text NOT NULL,
	"model" text,
	"trust" text DEFAULT 'ordinary' NOT NULL,
	"machine_id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"home" jsonb,
	"archived" boolean DEFAULT false NOT NULL,
	"kind" text DEFAULT 'task' NOT NULL,
	"parent_id" uuid,
	"payers" uuid[] DEFAULT '{}' NOT NULL,
	"participants" uuid[],
	"machine_size" text,
	"computer_id" uuid,
	"checkout" jsonb,
	"awaits_image" boolean DEFAULT false NOT NULL,
	"queue_reason" text,
	"is_asking" boolean DEFAULT false NOT NULL,
	"is_due" boolean DEFAULT false NOT NULL,
	"open_turn" integer,
	"last_turn" integer DEFAULT 0 NOT NULL,
	"turn_places" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"turn_listeners" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"turn_asker_id" uuid,
	"asker_id" uuid,
	"other_asker_ids" uuid[],
	"is_stopping" boolean DEFAULT false NOT NULL,
	"failure" text,
	"fence" integer DEFAULT 0 NOT NULL,
	"lease_until" timestamp with time zone,
	"last_seq" integer DEFAULT 0 NOT NULL,
	"is_paused" boolean DEFAULT false NOT NULL,
	"last_person_at" timestamp with time zone NOT NULL,
	"wakes_since_person" integer DEFAULT 0 NOT NULL,
	"dollars_since_person" double precision DEFAULT 0 NOT NULL,
	"tokens_since_person" bigint DEFAULT 0 NOT NULL,
	"dollars" double precision DEFAULT 0 NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"active_at" timestamp with time zone NOT NULL,
	"is_indexed" boolean DEFAULT false NOT NULL,
	CONSTRAINT "threads_position_unique" UNIQUE("position"),
	CONSTRAINT "threads_code_unique" UNIQUE("code")
);
--> statement-breakpoint
CREATE TABLE "waits" (
	"thread_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"key" text NOT NULL,
	"label" text NOT NULL,
	"places" jsonb DEFAULT '[]'::jsonb NOT NULL,
	CONSTRAINT "waits_thread_id_kind_key_pk" PRIMARY KEY("thread_id","kind","key")
);
--> statement-breakpoint
CREATE TABLE "tool_caches" (
	"project_id" uuid NOT NULL,
	"path" text NOT NULL,
	"layer" text NOT NULL,
	"bytes" bigint NOT NULL,
	"saved_at" timestamp with time zone NOT NULL,
	CONSTRAINT "tool_caches_project_id_path_pk" PRIMARY KEY("project_id","path")
);
--> statement-breakpoint
CREATE TABLE "spending" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "spending_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"subject" text NOT NULL,
	"month" date NOT NULL,
	"dollars" double precision NOT NULL
);
--> statement-breakpoint
CREATE TABLE "spending_caps" (
	"subject" text PRIMARY KEY NOT NULL,
	"scope" text NOT NULL,
	"dollars" double precision NOT NULL,
	"warned_in" date
);
--> statement-breakpoint
CREATE TABLE "usage" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "usage_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"day" date NOT NULL,
	"project_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"dollars" double precision NOT NULL,
	"tokens" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "variables" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"project_id" uuid NOT NULL,
	"scope" text NOT NULL,
	"user_id" uuid,
	"thread_id" uuid,
	"name" text NOT NULL,
	"sealed_value" text,
	"is_sensitive" boolean NOT NULL,
	"is_setup_only" boolean NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	CONSTRAINT "variables_projectId_threadId_userId_name_unique" UNIQUE NULLS NOT DISTINCT("project_id","thread_id","user_id","name")
);
--> statement-breakpoint
CREATE TABLE "background_commands" (
	"id" text PRIMARY KEY NOT NULL,
	"thread_id" uuid NOT NULL,
	"command" text NOT NULL,
	"wakes" boolean NOT NULL,
	"deadline" timestamp with time zone NOT NULL,
	"is_stopped" boolean DEFAULT false NOT NULL,
	"followed_until" timestamp with time zone NOT NULL,
	"followers" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "timers" (
	"id" text PRIMARY KEY NOT NULL,
	"thread_id" uuid NOT NULL,
	"note" text NOT NULL,
	"due_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "conversations" (
	"key" text PRIMARY KEY NOT NULL,
	"thread_id" uuid,
	"answered_key" text,
	"project_id" uuid,
	"request_kept_until" timestamp with time zone,
	"is_muted" boolean DEFAULT false NOT NULL,
	"since_micros" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "deliveries_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"platform" text NOT NULL,
	"lane" text NOT NULL,
	"state" text DEFAULT 'pending' NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"available_at" timestamp with time zone NOT NULL,
	"reason" text,
	"created_at" timestamp with time zone NOT NULL,
	"key" text NOT NULL,
	"event" text NOT NULL,
	"body" text NOT NULL,
	"decision" text,
	"thread_id" uuid,
	"project_id" uuid,
	CONSTRAINT "deliveries_project" CHECK (("deliveries"."thread_id" is null) = ("deliveries"."project_id" is null))
);
--> statement-breakpoint
CREATE TABLE "sightings" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "sightings_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"watch_id" uuid NOT NULL,
	"key" text NOT NULL,
	"text" text,
	"at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "watches" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"project_id" uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"thread_id" uuid,
	"kind" text NOT NULL,
	"target" text NOT NULL,
	"events" text[],
	"note" text NOT NULL,
	"due_at" timestamp with time zone,
	"expires_at" timestamp with time zone,
	"prompt" text,
	"is_standing" boolean DEFAULT false NOT NULL,
	"is_enabled" boolean DEFAULT true NOT NULL,
	"time_zone" text DEFAULT 'UTC' NOT NULL,
	"daily_cap" integer,
	"day" text,
	"runs_today" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "auth_accounts" ADD CONSTRAINT "auth_accounts_user_id_auth_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."auth_users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "auth_sessions" ADD CONSTRAINT "auth_sessions_user_id_auth_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."auth_users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "auth_users" ADD CONSTRAINT "auth_users_hub_user_id_users_id_fk" FOREIGN KEY ("hub_user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "linear_sessions" ADD CONSTRAINT "linear_sessions_conversation_id_linear_conversations_id_fk" FOREIGN KEY ("conversation_id") REFERENCES "public"."linear_conversations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "link_secrets" ADD CONSTRAINT "link_secrets_claimant_id_users_id_fk" FOREIGN KEY ("claimant_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "verified_addresses" ADD CONSTRAINT "verified_addresses_account" FOREIGN KEY ("platform","external_id") REFERENCES "public"."accounts"("platform","external_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "api_tokens" ADD CONSTRAINT "api_tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "computers" ADD CONSTRAINT "computers_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "confirmations" ADD CONSTRAINT "confirmations_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "confirmations" ADD CONSTRAINT "confirmations_personal_to_users_id_fk" FOREIGN KEY ("personal_to") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "confirmations" ADD CONSTRAINT "confirmations_decided_by_users_id_fk" FOREIGN KEY ("decided_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "setup_versions" ADD CONSTRAINT "setup_versions_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "setup_versions" ADD CONSTRAINT "setup_versions_author_id_users_id_fk" FOREIGN KEY ("author_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "branches" ADD CONSTRAINT "branches_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "first_pushes" ADD CONSTRAINT "first_pushes_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pull_requests" ADD CONSTRAINT "pull_requests_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "image_builds" ADD CONSTRAINT "image_builds_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "mcp_servers" ADD CONSTRAINT "mcp_servers_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "project_routes" ADD CONSTRAINT "project_routes_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "thread_numbers" ADD CONSTRAINT "thread_numbers_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "merge_grants" ADD CONSTRAINT "merge_grants_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "merge_grants" ADD CONSTRAINT "merge_grants_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "settings" ADD CONSTRAINT "settings_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "snapshot_builds" ADD CONSTRAINT "snapshot_builds_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "snapshot_settings" ADD CONSTRAINT "snapshot_settings_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "entries" ADD CONSTRAINT "entries_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "messages" ADD CONSTRAINT "messages_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "messages" ADD CONSTRAINT "messages_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "thread_words" ADD CONSTRAINT "thread_words_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "threads" ADD CONSTRAINT "threads_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "threads" ADD CONSTRAINT "threads_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "threads" ADD CONSTRAINT "threads_asker_id_users_id_fk" FOREIGN KEY ("asker_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "waits" ADD CONSTRAINT "waits_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tool_caches" ADD CONSTRAINT "tool_caches_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "usage" ADD CONSTRAINT "usage_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "variables" ADD CONSTRAINT "variables_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "variables" ADD CONSTRAINT "variables_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "variables" ADD CONSTRAINT "variables_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "background_commands" ADD CONSTRAINT "background_commands_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "timers" ADD CONSTRAINT "timers_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sightings" ADD CONSTRAINT "sightings_watch_id_watches_id_fk" FOREIGN KEY ("watch_id") REFERENCES "public"."watches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "watches" ADD CONSTRAINT "watches_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "watches" ADD CONSTRAINT "watches_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "watches" ADD CONSTRAINT "watches_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "auth_accounts_provider_id_account_id_index" ON "auth_accounts" USING btree ("provider_id","account_id");--> statement-breakpoint
CREATE INDEX "auth_sessions_user_id_index" ON "auth_sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "auth_sessions_expires_at_index" ON "auth_sessions" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "auth_verifications_identifier_index" ON "auth_verifications" USING btree ("identifier");--> statement-breakpoint
CREATE INDEX "github_polls_due_at_index" ON "github_polls" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "github_remarks_at_index" ON "github_remarks" USING btree ("at");--> statement-breakpoint
CREATE INDEX "linear_sessions_root_comment_id_index" ON "linear_sessions" USING btree ("root_comment_id");--> statement-breakpoint
CREATE INDEX "slack_live_messages_conversation_index" ON "slack_live_messages" USING btree ("conversation");--> statement-breakpoint
CREATE INDEX "slack_live_messages_created_at_index" ON "slack_live_messages" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "link_secrets_platform_external_id_index" ON "link_secrets" USING btree ("platform","external_id");--> statement-breakpoint
CREATE INDEX "verified_addresses_address_index" ON "verified_addresses" USING btree ("address");--> statement-breakpoint
CREATE INDEX "accounts_user_id_index" ON "accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "api_tokens_user_id_index" ON "api_tokens" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "attachments_uploader_id_index" ON "attachments" USING btree ("uploader_id");--> statement-breakpoint
CREATE INDEX "attachments_unsent" ON "attachments" USING btree ("created_at") WHERE "attachments"."thread_id" is null;--> statement-breakpoint
CREATE INDEX "audit_log_action_id_index" ON "audit_log" USING btree ("action","id");--> statement-breakpoint
CREATE INDEX "audit_log_actor_id_id_index" ON "audit_log" USING btree ("actor_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "computers_owner_id_name_folder_index" ON "computers" USING btree ("owner_id","name","folder");--> statement-breakpoint
CREATE INDEX "confirmations_thread_id_index" ON "confirmations" USING btree ("thread_id");--> statement-breakpoint
CREATE INDEX "confirmations_personal_to_index" ON "confirmations" USING btree ("personal_to");--> statement-breakpoint
CREATE INDEX "confirmations_decided_by_index" ON "confirmations" USING btree ("decided_by");--> statement-breakpoint
CREATE INDEX "setup_versions_author_id_index" ON "setup_versions" USING btree ("author_id");--> statement-breakpoint
CREATE INDEX "pull_requests_thread_id_index" ON "pull_requests" USING btree ("thread_id");--> statement-breakpoint
CREATE INDEX "pull_requests_head_sha_index" ON "pull_requests" USING btree ("head_sha");--> statement-breakpoint
CREATE INDEX "pull_requests_open" ON "pull_requests" USING btree (lower("repository")) WHERE "pull_requests"."state" = 'open';--> statement-breakpoint
CREATE INDEX "pull_requests_due" ON "pull_requests" USING btree (coalesce("held_until", least("look_at", "recheck_at")));--> statement-breakpoint
CREATE INDEX "placements_host_id_index" ON "placements" USING btree ("host_id");--> statement-breakpoint
CREATE INDEX "image_builds_project_id_position_index" ON "image_builds" USING btree ("project_id","position");--> statement-breakpoint
CREATE INDEX "image_builds_available_at_index" ON "image_builds" USING btree ("available_at");--> statement-breakpoint
CREATE INDEX "image_builds_key_index" ON "image_builds" USING btree ("key");--> statement-breakpoint
CREATE INDEX "image_builds_layer_index" ON "image_builds" USING btree ("layer");--> statement-breakpoint
CREATE INDEX "image_builds_failed" ON "image_builds" USING btree ("project_id") WHERE "image_builds"."status" = 'failed';--> statement-breakpoint
CREATE INDEX "machines_awake" ON "machines" USING btree ("used_at") WHERE "machines"."is_awake";--> statement-breakpoint
CREATE INDEX "machines_asleep" ON "machines" USING btree ("used_at") WHERE not "machines"."is_awake";--> statement-breakpoint
CREATE INDEX "machines_scratch" ON "machines" USING btree ("id") WHERE "machines"."is_scratch";--> statement-breakpoint
CREATE INDEX "machines_snapshot_index" ON "machines" USING btree ("snapshot");--> statement-breakpoint
CREATE INDEX "machines_image_layer" ON "machines" USING btree (("image"->>'layer'));--> statement-breakpoint
CREATE INDEX "machines_caches_index" ON "machines" USING gin ("caches" jsonb_path_ops) WITH (fastupdate=false);--> statement-breakpoint
CREATE INDEX "outbox_pending" ON "outbox" USING btree ("lane","id") WHERE "outbox"."state" = 'pending';--> statement-breakpoint
CREATE INDEX "project_routes_project_id_index" ON "project_routes" USING btree ("project_id");--> statement-breakpoint
CREATE INDEX "merge_grants_pull_key_index" ON "merge_grants" USING btree ("pull_key");--> statement-breakpoint
CREATE INDEX "merge_grants_due_at_index" ON "merge_grants" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "merge_grants_user_id_index" ON "merge_grants" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "reviews_pull_key_index" ON "reviews" USING btree ("pull_key");--> statement-breakpoint
CREATE INDEX "reviews_due_at_index" ON "reviews" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "reviews_unended" ON "reviews" USING btree ("thread_id") WHERE "reviews"."ended_at" is null;--> statement-breakpoint
CREATE INDEX "snapshot_builds_project_id_position_index" ON "snapshot_builds" USING btree ("project_id","position");--> statement-breakpoint
CREATE INDEX "snapshot_builds_available_at_index" ON "snapshot_builds" USING btree ("available_at");--> statement-breakpoint
CREATE INDEX "snapshot_builds_layer_index" ON "snapshot_builds" USING btree ("layer");--> statement-breakpoint
CREATE INDEX "snapshot_settings_check_at_index" ON "snapshot_settings" USING btree ("check_at") WHERE "snapshot_settings"."enabled";--> statement-breakpoint
CREATE INDEX "entries_landmarks" ON "entries" USING btree ("thread_id","seq") WHERE "entries"."type" in ('compaction', 'continued_from');--> statement-breakpoint
CREATE UNIQUE INDEX "messages_thread_id_key_index" ON "messages" USING btree ("thread_id","key");--> statement-breakpoint
CREATE INDEX "messages_unread" ON "messages" USING btree ("thread_id") WHERE "messages"."state" = 'unread';--> statement-breakpoint
CREATE INDEX "messages_position_index" ON "messages" USING btree ("position");--> statement-breakpoint
CREATE INDEX "messages_user_id_index" ON "messages" USING btree ("user_id") WHERE "messages"."user_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_held" ON "messages" USING btree ("thread_id") WHERE "messages"."state" = 'held';--> statement-breakpoint
CREATE INDEX "thread_words_words_shelves_index" ON "thread_words" USING gin ("words","shelves") WITH (fastupdate=off);--> statement-breakpoint
CREATE INDEX "threads_active_at_position_index" ON "threads" USING btree ("active_at","position");--> statement-breakpoint
CREATE INDEX "threads_project_id_active_at_position_index" ON "threads" USING btree ("project_id","active_at","position");--> statement-breakpoint
CREATE INDEX "threads_owner_id_active_at_position_index" ON "threads" USING btree ("owner_id","active_at","position");--> statement-breakpoint
CREATE INDEX "threads_archived" ON "threads" USING btree ("active_at","position") WHERE "threads"."archived";--> statement-breakpoint
CREATE INDEX "threads_unarchived" ON "threads" USING btree ("active_at","position") WHERE not "threads"."archived";--> statement-breakpoint
CREATE INDEX "threads_needing_person" ON "threads" USING btree ("archived","owner_id") WHERE "threads"."is_asking" or "threads"."is_paused" or "threads"."failure" is not null;--> statement-breakpoint
CREATE INDEX "threads_queued" ON "threads" USING btree ("project_id") WHERE "threads"."queue_reason" is not null;--> statement-breakpoint
CREATE INDEX "threads_machine_id_index" ON "threads" USING btree ("machine_id");--> statement-breakpoint
CREATE INDEX "threads_asker_id_index" ON "threads" USING btree ("asker_id") WHERE "threads"."asker_id" is not null;--> statement-breakpoint
CREATE INDEX "threads_turn_asker_id_index" ON "threads" USING btree ("turn_asker_id") WHERE "threads"."turn_asker_id" is not null;--> statement-breakpoint
CREATE INDEX "threads_other_asker_ids_index" ON "threads" USING gin ("other_asker_ids") WHERE "threads"."other_asker_ids" is not null;--> statement-breakpoint
CREATE INDEX "threads_participants_index" ON "threads" USING gin ("participants") WHERE "threads"."participants" is not null;--> statement-breakpoint
CREATE INDEX "threads_parent_id_position_index" ON "threads" USING btree ("parent_id","position") WHERE "threads"."parent_id" is not null;--> statement-breakpoint
CREATE INDEX "threads_unindexed" ON "threads" USING btree ("active_at","position") WHERE not "threads"."is_indexed";--> statement-breakpoint
CREATE INDEX "threads_with_work" ON "threads" USING btree ("position") WHERE "threads"."is_due" or "threads"."open_turn" is not null;--> statement-breakpoint
CREATE INDEX "waits_on_a_person" ON "waits" USING btree ("thread_id") WHERE "waits"."kind" = 'confirmation';--> statement-breakpoint
CREATE INDEX "tool_caches_layer_index" ON "tool_caches" USING btree ("layer");--> statement-breakpoint
CREATE INDEX "spending_subject_month_index" ON "spending" USING btree ("subject","month");--> statement-breakpoint
CREATE INDEX "usage_day_project_id_user_id_index" ON "usage" USING btree ("day","project_id","user_id");--> statement-breakpoint
CREATE INDEX "usage_project_id_day_index" ON "usage" USING btree ("project_id","day");--> statement-breakpoint
CREATE INDEX "usage_user_id_day_index" ON "usage" USING btree ("user_id","day");--> statement-breakpoint
CREATE INDEX "variables_user_id_index" ON "variables" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "background_commands_followed_until_index" ON "background_commands" USING btree ("followed_until");--> statement-breakpoint
CREATE INDEX "background_commands_thread_id_index" ON "background_commands" USING btree ("thread_id");--> statement-breakpoint
CREATE INDEX "timers_due_at_index" ON "timers" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "timers_thread_id_index" ON "timers" USING btree ("thread_id");--> statement-breakpoint
CREATE INDEX "conversations_thread_id_index" ON "conversations" USING btree ("thread_id");--> statement-breakpoint
CREATE UNIQUE INDEX "deliveries_key_platform_index" ON "deliveries" USING btree ("key","platform");--> statement-breakpoint
CREATE INDEX "deliveries_thread_id_id_index" ON "deliveries" USING btree ("thread_id","id") WHERE "deliveries"."thread_id" is not null;--> statement-breakpoint
CREATE INDEX "deliveries_project_id_id_index" ON "deliveries" USING btree ("project_id","id") WHERE "deliveries"."project_id" is not null;--> statement-breakpoint
CREATE INDEX "deliveries_platform_id_index" ON "deliveries" USING btree ("platform","id") WHERE "deliveries"."state" <> 'pending';--> statement-breakpoint
CREATE INDEX "deliveries_decision_id_index" ON "deliveries" USING btree ("decision","id") WHERE "deliveries"."decision" is not null;--> statement-breakpoint
CREATE INDEX "deliveries_failed" ON "deliveries" USING btree ("id") WHERE "deliveries"."state" = 'failed';--> statement-breakpoint
CREATE INDEX "deliveries_pending" ON "deliveries" USING btree ("lane","id") WHERE "deliveries"."state" = 'pending';--> statement-breakpoint
CREATE INDEX "deliveries_parked" ON "deliveries" USING btree ("lane") WHERE "deliveries"."state" = 'parked';--> statement-breakpoint
CREATE INDEX "deliveries_parked_until" ON "deliveries" USING btree ("available_at") WHERE "deliveries"."state" = 'parked';--> statement-breakpoint
CREATE UNIQUE INDEX "sightings_watch_id_key_index" ON "sightings" USING btree ("watch_id","key");--> statement-breakpoint
CREATE INDEX "sightings_watch_id_at_index" ON "sightings" USING btree ("watch_id","at");--> statement-breakpoint
CREATE INDEX "sightings_unreported" ON "sightings" USING btree ("watch_id","id") WHERE "sightings"."text" is not null;--> statement-breakpoint
CREATE INDEX "watches_kind_target_index" ON "watches" USING btree ("kind","target");--> statement-breakpoint
CREATE INDEX "watches_thread_id_index" ON "watches" USING btree ("thread_id");--> statement-breakpoint
CREATE INDEX "watches_project_id_index" ON "watches" USING btree ("project_id");--> statement-breakpoint
CREATE INDEX "watches_owner_id_index" ON "watches" USING btree ("owner_id");--> statement-breakpoint
CREATE INDEX "watches_due" ON "watches" USING btree ("due_at") WHERE "watches"."due_at" is not null;