-- Whoever could do everything before still can.
ALTER TABLE editors ADD role text NOT NULL DEFAULT 'owner';
ALTER TABLE api_keys ADD scopes text[] NOT NULL DEFAULT '{count,read,write}';
