-- Lets the role turnwise_data read and write rows, and nothing more. Run it in Turnwise's database, as the role that
-- runs `turnwise migrate`.
GRANT USAGE ON SCHEMA public TO turnwise_data;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO turnwise_data;
-- For the tables of later releases.
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO turnwise_data;
