CREATE TABLE "alert_notices" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigserial NOT NULL,
	"alert_id" text NOT NULL,
	"change" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "alert_occurrences" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"alert_id" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"divergence" text,
	"message" text NOT NULL,
	"phone_id" text NOT NULL,
	"virtual" boolean NOT NULL,
	"run_id" text,
	"attempt" integer,
	"step" integer
);
--> statement-breakpoint
CREATE TABLE "alerts" (
	"id" text PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"cause" text NOT NULL,
	"subject" text NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"ends_by" text NOT NULL,
	"count" integer NOT NULL,
	"message" text NOT NULL,
	"phone_id" text NOT NULL,
	"run_id" text,
	"attempt" integer,
	"step" integer,
	"last_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"first_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"acknowledged_at" timestamp (3) with time zone,
	"acknowledged_by" text,
	"resolved_at" timestamp (3) with time zone,
	"resolved_by" text
);
--> statement-breakpoint
CREATE TABLE "batches" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"axes" jsonb NOT NULL,
	"cells" integer NOT NULL,
	"schedule_id" text,
	"queued_by_id" text NOT NULL,
	"queued_by" text NOT NULL,
	"idempotency_key" text,
	"queued_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"cancelled_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "firings" (
	"schedule_id" text NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"result" text NOT NULL,
	"message" text,
	"batch_id" text,
	CONSTRAINT "firings_schedule_id_due_at_pk" PRIMARY KEY("schedule_id","due_at")
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"cron" text NOT NULL,
	"time_zone" text NOT NULL,
	"plan" json NOT NULL,
	"enabled" boolean NOT NULL,
	"next_at" timestamp (3) with time zone,
	"owner_id" text NOT NULL,
	"owner" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"destination_id" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"event" text NOT NULL,
	"alert_id" text,
	"attempt" integer NOT NULL,
	"ok" boolean NOT NULL,
	"status" integer,
	"message" text NOT NULL,
	"duration_ms" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "destinations" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"kind" text NOT NULL,
	"address" text NOT NULL,
	"sealed_url" text NOT NULL,
	"sealed_signing_secret" text,
	"alert_kinds" text[] NOT NULL,
	"enabled" boolean DEFAULT true NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "builds" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"app_name" text NOT NULL,
	"bundle_id" text NOT NULL,
	"version" text NOT NULL,
	"sha256" text NOT NULL,
	"bytes" bigint NOT NULL,
	"uploaded_by" text NOT NULL,
	"uploaded_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "evidence" (
	"hash" text PRIMARY KEY NOT NULL,
	"content_type" text NOT NULL,
	"bytes" integer NOT NULL,
	"stored_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"expired_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "phone_groups" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"selector" jsonb NOT NULL,
	CONSTRAINT "phone_groups_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "host_contacts" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"host_id" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"online" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "hosts" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"token_hash" text,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"revoked_at" timestamp (3) with time zone,
	"hold" text,
	"online" boolean DEFAULT false NOT NULL,
	"connection_id" text,
	"connected_at" timestamp (3) with time zone,
	"dashboard_id" text,
	"seen_at" timestamp (3) with time zone,
	"missed" boolean DEFAULT false NOT NULL,
	"agent_version" text,
	"protocol" integer,
	"actions" text[] DEFAULT '{}' NOT NULL,
	"models" text[] DEFAULT '{}' NOT NULL,
	CONSTRAINT "hosts_name_unique" UNIQUE("name"),
	CONSTRAINT "hosts_tokenHash_unique" UNIQUE("token_hash")
);
--> statement-breakpoint
CREATE TABLE "frozen_jobs" (
	"hash" text PRIMARY KEY NOT NULL,
	"job" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "job_versions" (
	"job_id" text NOT NULL,
	"version" integer NOT NULL,
	"source" text NOT NULL,
	"job" json NOT NULL,
	"saved_by" text NOT NULL,
	"saved_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	CONSTRAINT "job_versions_job_id_version_pk" PRIMARY KEY("job_id","version")
);
--> statement-breakpoint
CREATE TABLE "jobs" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"description" text,
	"tags" text[] DEFAULT '{}' NOT NULL,
	"version" integer NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"archived_at" timestamp (3) with time zone,
	CONSTRAINT "jobs_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "run_notes" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"author_id" text NOT NULL,
	"author" text NOT NULL,
	"text" text NOT NULL,
	"at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "phones" (
	"id" text PRIMARY KEY NOT NULL,
	"identity" text NOT NULL,
	"udid" text,
	"host_id" text NOT NULL,
	"rig_key" text NOT NULL,
	"name" text NOT NULL,
	"renamed" boolean DEFAULT false NOT NULL,
	"tags" text[] DEFAULT '{}' NOT NULL,
	"model" text,
	"ios" text,
	"virtual" boolean NOT NULL,
	"managed" boolean NOT NULL,
	"rig_state" text NOT NULL,
	"cause" text,
	"remedy" text,
	"input_proven" boolean NOT NULL,
	"report" jsonb NOT NULL,
	"reported_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"hold" text,
	"command" text,
	"rest_until" timestamp (3) with time zone,
	"offered_at" timestamp (3) with time zone,
	"retired_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	CONSTRAINT "phones_identity_unique" UNIQUE("identity")
);
--> statement-breakpoint
CREATE TABLE "rig_transitions" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"phone_id" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"from" text NOT NULL,
	"to" text NOT NULL,
	"phase" text NOT NULL,
	"cause" text NOT NULL,
	"message" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "attempt_evidence" (
	"attempt_id" text NOT NULL,
	"hash" text NOT NULL,
	CONSTRAINT "attempt_evidence_attempt_id_hash_pk" PRIMARY KEY("attempt_id","hash")
);
--> statement-breakpoint
CREATE TABLE "attempts" (
	"id" text PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"number" integer NOT NULL,
	"phone_id" text NOT NULL,
	"host_id" text NOT NULL,
	"state" text NOT NULL,
	"lease_until" timestamp (3) with time zone NOT NULL,
	"last_seq" integer DEFAULT 0 NOT NULL,
	"may_have_written" boolean DEFAULT true NOT NULL,
	"outbox_id" text,
	"remote_steps" integer DEFAULT 0 NOT NULL,
	"offered_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"started_at" timestamp (3) with time zone,
	"finished_at" timestamp (3) with time zone,
	"outcome" text,
	"cause" text,
	"message" text
);
--> statement-breakpoint
CREATE TABLE "events" (
	"attempt_id" text NOT NULL,
	"seq" integer NOT NULL,
	"type" text NOT NULL,
	"body" jsonb NOT NULL,
	"stored_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	CONSTRAINT "events_attempt_id_seq_pk" PRIMARY KEY("attempt_id","seq")
);
--> statement-breakpoint
CREATE TABLE "run_totals" (
	"scope" text NOT NULL,
	"period" timestamp (3) with time zone NOT NULL,
	"key" text NOT NULL,
	"virtual" boolean NOT NULL,
	"outcome" text NOT NULL,
	"runs" integer NOT NULL,
	"started" integer NOT NULL,
	"duration_ms" bigint NOT NULL,
	"wait_ms" bigint NOT NULL,
	CONSTRAINT "run_totals_scope_period_key_virtual_outcome_pk" PRIMARY KEY("scope","period","key","virtual","outcome")
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"kind" text NOT NULL,
	"job_name" text NOT NULL,
	"job_hash" text,
	"job_id" text,
	"job_version" integer,
	"vars" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"model" text,
	"secrets" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"builds" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"app" jsonb,
	"idle_seconds" integer,
	"retries" integer DEFAULT 0 NOT NULL,
	"priority" integer DEFAULT 0 NOT NULL,
	"needs" jsonb NOT NULL,
	"lane" text NOT NULL,
	"pin" text DEFAULT '' NOT NULL,
	"queued_by_id" text NOT NULL,
	"queued_by" text NOT NULL,
	"idempotency_key" text,
	"batch_id" text,
	"cell" jsonb,
	"again_of" text,
	"superseded" boolean DEFAULT false NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"attempt_id" text,
	"attempts" integer DEFAULT 0 NOT NULL,
	"cancelled_by" text,
	"phone_id" text,
	"phone_name" text,
	"virtual" boolean DEFAULT false NOT NULL,
	"outcome" text,
	"cause" text,
	"message" text,
	"flags" text[] DEFAULT '{}' NOT NULL,
	"queued_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"queue_timeout_seconds" integer NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"started_at" timestamp (3) with time zone,
	"finished_at" timestamp (3) with time zone,
	"duration_ms" integer,
	"turns" integer DEFAULT 0 NOT NULL,
	"input_tokens" bigint DEFAULT 0 NOT NULL,
	"output_tokens" bigint DEFAULT 0 NOT NULL,
	CONSTRAINT "runs_outcome_when_finished" CHECK ((status = 'finished') = (outcome is not null))
);
--> statement-breakpoint
CREATE TABLE "secrets" (
	"name" text PRIMARY KEY NOT NULL,
	"sealed" text NOT NULL,
	"updated_by" text NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "settings" (
	"key" text PRIMARY KEY NOT NULL,
	"value" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"password" text,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"access_token_expires_at" timestamp (3) with time zone,
	"refresh_token_expires_at" timestamp (3) with time zone,
	"scope" text,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "api_tokens" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"name" text NOT NULL,
	"token_hash" text NOT NULL,
	"hint" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"last_used_at" timestamp (3) with time zone,
	"expires_at" timestamp (3) with time zone,
	CONSTRAINT "api_tokens_tokenHash_unique" UNIQUE("token_hash")
);
--> statement-breakpoint
CREATE TABLE "audit_log" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"actor_id" text,
	"actor" text NOT NULL,
	"action" text NOT NULL,
	"subject" text NOT NULL,
	"detail" jsonb NOT NULL,
	"address" text
);
--> statement-breakpoint
CREATE TABLE "links" (
	"id" text PRIMARY KEY NOT NULL,
	"token_hash" text NOT NULL,
	"purpose" text NOT NULL,
	"role" text NOT NULL,
	"email" text,
	"user_id" text,
	"created_by_id" text,
	"created_by" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "links_tokenHash_unique" UNIQUE("token_hash")
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"token" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	CONSTRAINT "sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"email_verified" boolean DEFAULT false NOT NULL,
	"image" text,
	"role" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"last_seen_at" timestamp (3) with time zone,
	CONSTRAINT "users_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "verifications" (
	"id" text PRIMARY KEY NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE UNLOGGED TABLE "dashboards" (
	"id" text PRIMARY KEY NOT NULL,
	"seen_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL
);
--> statement-breakpoint
CREATE UNLOGGED TABLE "frame_watches" (
	"dashboard_id" text NOT NULL,
	"phone_id" text NOT NULL,
	"quality" text NOT NULL,
	CONSTRAINT "frame_watches_dashboard_id_phone_id_pk" PRIMARY KEY("dashboard_id","phone_id")
);
--> statement-breakpoint
CREATE UNLOGGED TABLE "frames" (
	"phone_id" text PRIMARY KEY NOT NULL,
	"dashboard_id" text NOT NULL,
	"jpeg" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE UNLOGGED TABLE "remote_steps" (
	"attempt_id" text NOT NULL,
	"number" integer NOT NULL,
	"command" json NOT NULL,
	"sent_at" timestamp (3) with time zone DEFAULT truetap_now() NOT NULL,
	CONSTRAINT "remote_steps_attempt_id_number_pk" PRIMARY KEY("attempt_id","number")
);
--> statement-breakpoint
ALTER TABLE "alert_notices" ADD CONSTRAINT "alert_notices_alert_id_alerts_id_fk" FOREIGN KEY ("alert_id") REFERENCES "public"."alerts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alert_occurrences" ADD CONSTRAINT "alert_occurrences_alert_id_alerts_id_fk" FOREIGN KEY ("alert_id") REFERENCES "public"."alerts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alert_occurrences" ADD CONSTRAINT "alert_occurrences_phone_id_phones_id_fk" FOREIGN KEY ("phone_id") REFERENCES "public"."phones"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alert_occurrences" ADD CONSTRAINT "alert_occurrences_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_phone_id_phones_id_fk" FOREIGN KEY ("phone_id") REFERENCES "public"."phones"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "batches" ADD CONSTRAINT "batches_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "public"."schedules"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "public"."schedules"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_batch_id_batches_id_fk" FOREIGN KEY ("batch_id") REFERENCES "public"."batches"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_destination_id_destinations_id_fk" FOREIGN KEY ("destination_id") REFERENCES "public"."destinations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "host_contacts" ADD CONSTRAINT "host_contacts_host_id_hosts_id_fk" FOREIGN KEY ("host_id") REFERENCES "public"."hosts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "job_versions" ADD CONSTRAINT "job_versions_job_id_jobs_id_fk" FOREIGN KEY ("job_id") REFERENCES "public"."jobs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "run_notes" ADD CONSTRAINT "run_notes_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "phones" ADD CONSTRAINT "phones_host_id_hosts_id_fk" FOREIGN KEY ("host_id") REFERENCES "public"."hosts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rig_transitions" ADD CONSTRAINT "rig_transitions_phone_id_phones_id_fk" FOREIGN KEY ("phone_id") REFERENCES "public"."phones"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "attempt_evidence" ADD CONSTRAINT "attempt_evidence_attempt_id_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "public"."attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "attempts" ADD CONSTRAINT "attempts_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "attempts" ADD CONSTRAINT "attempts_phone_id_phones_id_fk" FOREIGN KEY ("phone_id") REFERENCES "public"."phones"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "attempts" ADD CONSTRAINT "attempts_host_id_hosts_id_fk" FOREIGN KEY ("host_id") REFERENCES "public"."hosts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_attempt_id_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "public"."attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_job_hash_frozen_jobs_hash_fk" FOREIGN KEY ("job_hash") REFERENCES "public"."frozen_jobs"("hash") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_batch_id_batches_id_fk" FOREIGN KEY ("batch_id") REFERENCES "public"."batches"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_phone_id_phones_id_fk" FOREIGN KEY ("phone_id") REFERENCES "public"."phones"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "api_tokens" ADD CONSTRAINT "api_tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "links" ADD CONSTRAINT "links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "alert_occurrences_by_alert" ON "alert_occurrences" USING btree ("alert_id","id");--> statement-breakpoint
CREATE INDEX "alert_occurrences_by_time" ON "alert_occurrences" USING btree ("at","virtual","divergence","phone_id");--> statement-breakpoint
CREATE INDEX "alert_occurrences_by_run" ON "alert_occurrences" USING btree ("run_id");--> statement-breakpoint
CREATE UNIQUE INDEX "alerts_one_per_cause" ON "alerts" USING btree ("kind","subject","cause") WHERE state <> 'resolved';--> statement-breakpoint
CREATE INDEX "alerts_by_time" ON "alerts" USING btree ("last_at");--> statement-breakpoint
CREATE INDEX "alerts_by_run" ON "alerts" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "batches_by_time" ON "batches" USING btree ("queued_at");--> statement-breakpoint
CREATE UNIQUE INDEX "batches_queued_once" ON "batches" USING btree ("queued_by_id","idempotency_key") WHERE idempotency_key is not null;--> statement-breakpoint
CREATE INDEX "deliveries_by_destination" ON "deliveries" USING btree ("destination_id","id");--> statement-breakpoint
CREATE INDEX "evidence_kept_by_age" ON "evidence" USING btree ("stored_at") WHERE expired_at is null;--> statement-breakpoint
CREATE INDEX "host_contacts_by_host" ON "host_contacts" USING btree ("host_id","at");--> statement-breakpoint
CREATE INDEX "run_notes_by_run" ON "run_notes" USING btree ("run_id","id");--> statement-breakpoint
CREATE INDEX "phones_by_host" ON "phones" USING btree ("host_id");--> statement-breakpoint
CREATE INDEX "phones_ready" ON "phones" USING btree ("host_id") WHERE rig_state = 'ready';--> statement-breakpoint
CREATE INDEX "phones_commanded" ON "phones" USING btree ("host_id") WHERE command is not null;--> statement-breakpoint
CREATE INDEX "rig_transitions_by_phone" ON "rig_transitions" USING btree ("phone_id","at");--> statement-breakpoint
CREATE INDEX "rig_transitions_by_time" ON "rig_transitions" USING btree ("at");--> statement-breakpoint
CREATE INDEX "rig_transitions_of_health" ON "rig_transitions" USING btree ("phone_id","at") WHERE not ("from" in ('ready', 'busy') and "to" in ('ready', 'busy'));--> statement-breakpoint
CREATE INDEX "attempt_evidence_by_hash" ON "attempt_evidence" USING btree ("hash");--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_of_run" ON "attempts" USING btree ("run_id","number");--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_one_live_per_phone" ON "attempts" USING btree ("phone_id") WHERE state in ('offered', 'started');--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_one_live_per_run" ON "attempts" USING btree ("run_id") WHERE finished_at is null;--> statement-breakpoint
CREATE UNIQUE INDEX "runs_in_order" ON "runs" USING btree ("position");--> statement-breakpoint
CREATE INDEX "runs_by_job" ON "runs" USING btree ("job_name","position");--> statement-breakpoint
CREATE INDEX "runs_by_job_outcome" ON "runs" USING btree ("job_name","outcome","position");--> statement-breakpoint
CREATE INDEX "runs_by_phone" ON "runs" USING btree ("phone_id","position");--> statement-breakpoint
CREATE INDEX "runs_by_outcome" ON "runs" USING btree ("outcome","position");--> statement-breakpoint
CREATE INDEX "runs_by_cause" ON "runs" USING btree ("cause","position") WHERE cause is not null;--> statement-breakpoint
CREATE INDEX "runs_by_batch" ON "runs" USING btree ("batch_id","position") WHERE batch_id is not null;--> statement-breakpoint
CREATE INDEX "runs_by_person" ON "runs" USING btree ("queued_by_id","started_at");--> statement-breakpoint
CREATE INDEX "runs_by_finish" ON "runs" USING btree ("finished_at") WHERE finished_at is not null;--> statement-breakpoint
CREATE INDEX "runs_by_frozen_job" ON "runs" USING btree ("job_hash");--> statement-breakpoint
CREATE INDEX "runs_unfinished" ON "runs" USING btree ("status","position") WHERE status <> 'finished';--> statement-breakpoint
CREATE INDEX "runs_waiting" ON "runs" USING btree ("pin","lane","priority" DESC NULLS FIRST,"position") WHERE coalesce(attempt_id, status) = 'queued';--> statement-breakpoint
CREATE INDEX "runs_cancelling" ON "runs" USING btree ("attempt_id") WHERE status = 'running' and cancelled_by is not null;--> statement-breakpoint
CREATE INDEX "runs_expiring" ON "runs" USING btree ("expires_at") WHERE status = 'queued';--> statement-breakpoint
CREATE UNIQUE INDEX "runs_queued_once" ON "runs" USING btree ("queued_by_id","idempotency_key") WHERE idempotency_key is not null;--> statement-breakpoint
CREATE INDEX "accounts_by_user" ON "accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "api_tokens_by_user" ON "api_tokens" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "sessions_by_user" ON "sessions" USING btree ("user_id");