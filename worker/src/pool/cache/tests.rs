use super::*;

fn key(byte: u8, size: usize) -> Key {
    Key::Base(Blob::of(&vec![byte; size]))
}

/// The item, and whether it had to be made.
fn obtain(cache: &Cache, key: &Key) -> Option<(Arc<Item>, bool)> {
    let Claim { progress, producer } = cache.claim(key)?;
    if let Some(producer) = &producer {
        let item = cache.new_item().unwrap();
        let file = item.path().join("deep/file");
        fs::create_dir_all(item.path().join("deep")).unwrap();
        fs::write(&file, "").unwrap();
        producer.send_replace(Some(item.seal(vec![file])));
    }
    let item = progress.borrow().clone().unwrap().unwrap();
    Some((item, producer.is_some()))
}

#[tokio::test]
async fn room_is_made_by_dropping_the_oldest_item_that_no_job_uses() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path(), 300).unwrap();
    let was_made = |byte| obtain(&cache, &key(byte, 100)).unwrap().1;
    let _in_use = obtain(&cache, &key(0, 100));
    assert_eq!([1, 2, 3, 2, 0, 1].map(was_made), [true, true, true, false, false, true]);
    assert_eq!(cache.bytes(), 300);
    assert!(obtain(&cache, &key(4, 201)).is_none());
}

#[tokio::test]
async fn an_item_that_lost_a_file_or_its_whole_cache_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(&folder.path().join("cache"), 300).unwrap();
    let (item, _) = obtain(&cache, &key(0, 100)).unwrap();
    fs::write(item.path().join("deep/added"), "").unwrap();
    assert!(item.is_intact());
    fs::remove_file(item.path().join("deep/file")).unwrap();
    assert!(obtain(&cache, &key(0, 100)).unwrap().1);
    assert!(!item.is_intact());
    fs::remove_dir_all(folder.path().join("cache")).unwrap();
    assert!(obtain(&cache, &key(0, 100)).unwrap().1);
}

#[tokio::test]
async fn an_unused_base_goes_after_a_while_and_a_shipment_stays() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path(), 300).unwrap();
    obtain(&cache, &key(0, 100));
    obtain(&cache, &Key::Archive(Blob::of(&[1; 10])));
    cache.tidy(Instant::now(), &[]);
    cache.tidy(Instant::now() + CANDIDATE_LIFE, &[Blob::of(&[0; 100])]);
    assert_eq!(cache.bytes(), 110);
    cache.tidy(Instant::now() + CANDIDATE_LIFE, &[]);
    assert_eq!(cache.bytes(), 10);
}

#[tokio::test]
async fn a_new_worker_removes_the_cache_of_a_dead_one_only() {
    let folder = tempfile::tempdir().unwrap();
    let living = Cache::open(folder.path(), 300).unwrap();
    let (item, _) = obtain(&living, &key(0, 100)).unwrap();
    let [dead, other] = ["panga-cache-dead", "other"].map(|name| folder.path().join(name));
    fs::create_dir_all(dead.join("item")).unwrap();
    fs::create_dir(&other).unwrap();
    Cache::open(folder.path(), 300).unwrap();
    assert!(item.is_intact() && other.exists() && !dead.exists());
}
