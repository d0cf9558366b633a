-- Rankings no longer have a sorted set for each group, so they are built again without those.
ALTER TABLE ranking_edits DROP former_group;
UPDATE shards SET generation = generation # 2;
