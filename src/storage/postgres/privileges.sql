-- A REVOKE for each default grantee of the relations named in $1, and of their identity sequences.
WITH named AS (
    SELECT to_regclass(name)::oid AS oid FROM unnest($1::text[]) name
), own AS (
    SELECT oid FROM named
    UNION
    SELECT objid FROM pg_depend JOIN named ON refobjid = named.oid
    WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype = 'i'
)
SELECT DISTINCT format(
    'REVOKE ALL ON %s FROM %s CASCADE',
    oid::regclass, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
) AS "statement!"
FROM own JOIN pg_class USING (oid), aclexplode(relacl)
WHERE pg_has_role(relowner, 'USAGE') AND grantee <> relowner AND grantee IN (
    SELECT defaults.grantee FROM pg_default_acl, aclexplode(defaclacl) defaults
    WHERE defaclrole = relowner AND defaclnamespace IN (0, relnamespace)
)
